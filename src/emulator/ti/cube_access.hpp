#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "emulator/model/element_index.hpp"
#include "emulator/ti/host.hpp"

namespace tm1flow::emulator::ti {

/// Finds the cubes and elements that a process names. It remembers each spelling, since a loader repeats them
/// for every record.
class cube_access {
 public:
  struct text_hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  template <class Value>
  using by_spelling = boost::unordered_flat_map<std::string, Value, text_hash, std::equal_to<>>;

  class elements {
   public:
    elements(model::transaction& changes, const model::dimension& of)
        : changes_(&changes), objects_(changes.start()), dimension_(&of) {}

    const model::dimension& dimension() const { return *dimension_; }
    /// `element` or `hierarchy:element`, by name or alias. Null if there is none.
    const model::element* find(std::string_view name);
    /// An empty hierarchy stands for the dimension's own.
    const model::element* find(std::string_view hierarchy, std::string_view name);
    /// After a write that may have changed one.
    void forget_aliases();

   private:
    model::transaction* changes_;
    /// What aliases are read from. Null after they have changed.
    std::shared_ptr<const model::catalog> objects_;
    const model::dimension* dimension_;
    std::map<const model::hierarchy*, model::element_index> indexes_;
    by_spelling<const model::element*> known_;
  };

  struct cube {
    model::cube_writer* writer;
    std::vector<elements*> dimensions;
    std::vector<model::coordinate> point = {};
  };

  explicit cube_access(ti::host& host) : host_(host) {}

  /// Both abort the process if there is no such object.
  cube& cube_at(std::string_view name);
  elements& dimension_at(std::string_view name);

  /// Where cells are read and written.
  model::sandbox_name sandbox() const { return {host_.user, uses_sandbox_ ? host_.active_sandbox : ""}; }
  void activate_sandbox(const std::string& name);
  void use_active_sandbox(bool use);

 private:
  ti::host& host_;
  bool uses_sandbox_ = false;
  // Callers keep references, so nothing here moves or goes.
  std::deque<cube> open_cubes_;
  std::deque<elements> open_dimensions_;
  by_spelling<cube*> cubes_;
  by_spelling<elements*> dimensions_;
};

}  // namespace tm1flow::emulator::ti
