#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "text/string_index.hpp"

namespace tm1flow::model {

using element_id = std::uint32_t;
inline constexpr element_id no_element = std::numeric_limits<element_id>::max();

enum class element_type : std::uint8_t { numeric, string, consolidated };

/// The elements of all hierarchies of a dimension, found as TM1 finds them. Hierarchies share their leaves;
/// a consolidation belongs to one.
class dimension_index {
 public:
  explicit dimension_index(std::string name) : name_(std::move(name)) {}

  /// The default hierarchy comes first. What is added next belongs to the last one added.
  void add_hierarchy(std::string name);
  void add_element(std::string_view name, element_type type);
  void add_edge(std::string_view parent, std::string_view child);
  /// After all elements.
  void add_alias(std::string_view hierarchy, std::string_view element, std::string_view alias);

  const std::string& name() const { return name_; }
  std::size_t size() const { return elements_.size(); }
  std::string_view name_of(element_id id) const { return names_[id]; }
  element_type type_of(element_id id) const { return elements_[id].type; }
  bool is_leaf(element_id id) const { return type_of(id) != element_type::consolidated; }
  /// The first that holds it.
  const std::string& hierarchy_of(element_id id) const { return hierarchies_[elements_[id].hierarchy]; }
  bool is_in_default_hierarchy(element_id id) const { return elements_[id].hierarchy == 0; }
  /// The name under which `find` gives it back: `Hierarchy:Name` where the name alone would not do.
  std::string full_name_of(element_id id) const;
  /// Equal for an element of this name on another server, and different for any other element here.
  std::string key_of(element_id id) const;

  const std::vector<std::string>& hierarchies() const { return hierarchies_; }
  /// One that holds every leaf.
  const std::string& leaf_hierarchy() const;
  std::size_t leaf_count() const { return leaves_; }

  /// By name or alias, first in `hierarchy` and then in the default one, or by `Hierarchy:Name`.
  element_id find(std::string_view name, std::string_view hierarchy = {}) const;
  /// What the name means in any hierarchy.
  std::vector<element_id> find_all(std::string_view name) const;
  /// `roots` and all below them, sorted.
  std::vector<element_id> descendants(std::vector<element_id> roots) const;
  /// All above it, sorted.
  std::vector<element_id> ancestors(element_id id) const;
  /// `; did you mean 'name'?`, or nothing.
  std::string suggestion_for(std::string_view name) const;

 private:
  struct element {
    element_type type;
    std::uint32_t hierarchy;
    std::vector<element_id> children = {};
    std::vector<element_id> parents = {};
  };

  std::string prefix_of(std::string_view hierarchy) const;
  element_id look_up(std::string_view name, std::string_view hierarchy = {}) const;
  /// Returns the element that has the key, which is the first that asked for it.
  element_id add_key(std::string_view key, element_id id);
  std::vector<element_id> reach(std::vector<element_id> found, std::vector<element_id> element::* next) const;

  std::string name_;
  std::vector<std::string> hierarchies_;
  std::vector<element> elements_;
  string_table names_;
  std::size_t leaves_ = 0;
  text::string_index keys_;
  /// By key.
  std::vector<element_id> ids_;
  /// Elements whose names differ only in the case of letters beyond ASCII, which some servers keep apart.
  std::set<element_id> twins_;
};

using dimension_ptr = std::shared_ptr<const dimension_index>;

}  // namespace tm1flow::model
