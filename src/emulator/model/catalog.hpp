#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tm1flow/emulator_options.hpp>

#include "emulator/model/cell_store.hpp"
#include "emulator/model/dimension.hpp"
#include "emulator/model/rules.hpp"

namespace tm1flow::emulator::model {

struct cube {
  std::string name;
  std::vector<std::string> dimensions;
  /// Tells it from an earlier cube of the same name.
  std::uint64_t id = 0;
  /// An attribute cube stores numbers on consolidations instead of adding them up.
  bool holds_attributes = false;
  std::string rule_text = {};
  std::vector<rule> rules = {};
  cell_store cells = {};
  /// Scoped by owner.
  registry<view> views = {};

  std::optional<std::size_t> position_of(std::string_view dimension_name) const;
};

/// A sandbox belongs to one user. An empty name stands for the base data.
struct sandbox_name {
  std::string owner = {};
  std::string name = {};

  bool is_base() const { return name.empty(); }
};

/// What one transaction did to the cells of one cube.
struct cube_change {
  std::string cube;
  std::uint64_t cube_id = 0;
  std::shared_ptr<const cell_changes> cells;
  /// Every cell is emptied first.
  bool clears = false;
};

struct sandbox {
  std::string name;
  bool in_sandbox_dimension = true;
  bool is_loaded = true;
  /// Laid over the base data, in this order.
  std::vector<cube_change> changes = {};
};

/// Every object at one moment. A copy shares the objects that it does not change.
class catalog {
 public:
  /// The settings must outlive it and its copies.
  explicit catalog(const options& settings);

  const options& settings() const { return *settings_; }
  const registry<dimension>& dimensions() const { return dimensions_; }
  const registry<cube>& cubes() const { return cubes_; }

  const dimension* find_dimension(std::string_view name) const { return dimensions_.find(name); }
  const cube* find_cube(std::string_view name) const { return cubes_.find(name); }
  const dimension& dimension_at(std::string_view name) const;
  const cube& cube_at(std::string_view name) const;
  const process& process_at(std::string_view name) const;
  const sandbox& sandbox_at(const sandbox_name& which) const;

  /// The virtual dimension that every cube shows first, or null.
  const dimension* sandbox_dimension() const;
  /// A cube's dimensions as clients see them, the virtual one included.
  std::vector<const dimension*> shown_dimensions(const cube& of) const;

  void add_dimension(dimension added);
  /// Adds a dimension of one hierarchy.
  void add_dimension(outline source);
  void change_dimension(std::string_view name, const std::function<void(dimension&)>& change);
  void change_subsets(std::string_view dimension_name, const std::function<void(registry<subset>&)>& change);
  void remove_dimension(std::string_view name);

  void add_cube(const std::string& name, const std::vector<std::string>& dimension_names);
  void change_cube(std::string_view name, const std::function<void(cube&)>& change);
  void set_rules(std::string_view cube_name, const std::string& source);
  void remove_cube(std::string_view name);

  void change_sandbox(const sandbox_name& which, const std::function<void(sandbox&)>& change);
  /// Refuses a change to a cube that is gone.
  void apply(const cube_change& change, const sandbox_name& in);
  /// Lays a sandbox's changes over the base data.
  void overlay(const sandbox_name& which);

  registry<process> processes;
  registry<chore> chores;
  /// Scoped by owner.
  registry<sandbox> sandboxes;

 private:
  void put(dimension object);
  void put(cube object);
  void create_cube(cube added);
  bool still_exists(const cube_change& change) const;
  void refresh_attribute_cube(const dimension& owner);
  void refresh_cube_list();
  void put_control_dimension(outline source);

  const options* settings_;
  registry<dimension> dimensions_;
  registry<cube> cubes_;
  std::uint64_t last_cube_id_ = 0;
};

/// Reads the attribute values of one dimension's elements.
class attribute_reader {
 public:
  attribute_reader(const catalog& objects, std::string_view dimension_name);

  const std::vector<attribute>& attributes() const { return *attributes_; }
  std::optional<std::size_t> index_of(std::string_view attribute_name) const;
  /// The value of `attributes()[index]`.
  stored read(const element& of, std::size_t index) const;
  /// Like `read`, but an alias that is not set is the element's name.
  stored shown(const element& of, std::size_t index) const;

 private:
  const std::vector<attribute>* attributes_;
  const cube* cube_ = nullptr;
  const dimension* columns_ = nullptr;
};

/// The name of both the cube and the dimension that hold a dimension's attributes.
std::string attribute_cube_name(std::string_view dimension_name);

/// The dimension whose attributes this one lists, if it is such a dimension.
std::optional<std::string> attributes_owner(std::string_view dimension_name);

/// The current catalog. Readers take snapshots and never wait for a writer.
class database {
 public:
  explicit database(const options& settings);

  std::shared_ptr<const catalog> snapshot() const;
  /// Applies `edit` to a copy, which becomes current unless `edit` throws. One change runs at a time.
  std::shared_ptr<const catalog> change(const std::function<void(catalog&)>& edit);

 private:
  std::mutex writer_mutex_;
  mutable std::mutex current_mutex_;
  std::shared_ptr<const catalog> current_;
};

}  // namespace tm1flow::emulator::model
