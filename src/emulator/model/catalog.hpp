#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/model/cell_store.hpp"
#include "emulator/model/dimension.hpp"
#include "emulator/model/rules.hpp"

namespace tm1flow::emulator::model {

struct cube {
  std::string name;
  std::vector<std::string> dimensions;
  /// An attribute cube stores numbers on consolidations instead of adding them up.
  bool holds_attributes = false;
  std::string rule_text = {};
  std::vector<rule> rules = {};
  cell_store cells = {};

  std::optional<std::size_t> position_of(std::string_view dimension_name) const;
};

/// An object under its folded name.
template <class Object>
struct listed {
  std::string key;
  std::shared_ptr<const Object> object;
};

/// Every dimension and cube at one moment. A copy shares the objects that it does not change.
class catalog {
 public:
  explicit catalog(bool with_sandbox_dimension);

  const std::vector<listed<dimension>>& dimensions() const { return dimensions_; }
  const std::vector<listed<cube>>& cubes() const { return cubes_; }
  const dimension* find_dimension(std::string_view name) const;
  const cube* find_cube(std::string_view name) const;
  const dimension& dimension_at(std::string_view name) const;
  const cube& cube_at(std::string_view name) const;
  /// The virtual dimension that every cube shows first, or null.
  const dimension* sandbox_dimension() const;
  /// A cube's dimensions as clients see them, the virtual one included.
  std::vector<const dimension*> shown_dimensions(const cube& of) const;

  void add_dimension(dimension added);
  /// Adds a dimension of one hierarchy.
  void add_dimension(outline source);
  void change_dimension(std::string_view name, const std::function<void(dimension&)>& change);
  void remove_dimension(std::string_view name);

  void add_cube(const std::string& name, const std::vector<std::string>& dimension_names);
  void change_cube(std::string_view name, const std::function<void(cube&)>& change);
  void set_rules(std::string_view cube_name, const std::string& source);
  void remove_cube(std::string_view name);

 private:
  void refresh_attribute_cube(const dimension& owner);
  void refresh_cube_list();
  void put_control_dimension(outline source);

  std::vector<listed<dimension>> dimensions_;
  std::vector<listed<cube>> cubes_;
  bool with_sandbox_dimension_;
};

/// Reads the attribute values of one dimension's elements.
class attribute_reader {
 public:
  attribute_reader(const catalog& objects, std::string_view dimension_name);

  const std::vector<attribute>& attributes() const { return *attributes_; }
  /// The value of `attributes()[index]`.
  stored read(const element& of, std::size_t index) const;

 private:
  const std::vector<attribute>* attributes_;
  const cube* cube_ = nullptr;
  const dimension* columns_ = nullptr;
};

/// The name of both the cube and the dimension that hold a dimension's attributes.
std::string attribute_cube_name(std::string_view dimension_name);

/// The current catalog. Readers take snapshots and never wait for a writer.
class database {
 public:
  explicit database(bool with_sandbox_dimension);

  std::shared_ptr<const catalog> snapshot() const;
  /// Applies `edit` to a copy, which becomes current unless `edit` throws. One change runs at a time.
  std::shared_ptr<const catalog> change(const std::function<void(catalog&)>& edit);

 private:
  std::mutex writer_mutex_;
  mutable std::mutex current_mutex_;
  std::shared_ptr<const catalog> current_;
};

}  // namespace tm1flow::emulator::model
