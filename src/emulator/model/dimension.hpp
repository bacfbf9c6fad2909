#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emulator/model/definitions.hpp"
#include "emulator/model/registry.hpp"

namespace tm1flow::emulator::model {

/// Where an element's cells are kept. The hierarchies of a dimension share the slots of their leaves.
using slot = std::uint32_t;

enum class element_type : std::uint8_t { numeric = 1, string = 2, consolidated = 3 };
enum class attribute_type : std::uint8_t { numeric, string, alias };

/// A hierarchy as its author describes it.
struct outline {
  struct entry {
    std::string name;
    element_type type = element_type::numeric;
  };
  struct edge {
    std::string parent;
    std::string component;
    double weight = 1;
  };
  std::string name;
  std::vector<entry> elements = {};
  std::vector<edge> edges = {};
};

struct element {
  struct link {
    const element* to;
    double weight;
  };
  std::string name;
  element_type type = element_type::numeric;
  model::slot slot = 0;
  /// Position in the hierarchy, from zero.
  std::uint32_t index = 0;
  /// Zero without children, else one more than the highest child.
  std::uint32_t level = 0;
  std::vector<link> children = {};
  std::vector<link> parents = {};

  bool is_leaf() const { return type != element_type::consolidated; }
};

/// The leaves that add up to an element, in ascending order of slot.
struct weighted_leaves {
  std::vector<slot> slots;
  std::vector<double> weights;
};

weighted_leaves leaves_of(const element& top);

class hierarchy {
 public:
  /// Refuses repeated names and edges, edges to nowhere, and cycles.
  hierarchy(std::string dimension, outline source);
  hierarchy(const hierarchy&) = delete;
  hierarchy& operator=(const hierarchy&) = delete;

  const std::string& name() const { return source_.name; }
  const std::string& dimension_name() const { return dimension_name_; }
  const outline& source() const { return source_; }
  const std::vector<element>& elements() const { return elements_; }

  /// By principal name; null if there is none.
  const element* find(std::string_view element_name) const;
  const element& at(std::string_view element_name) const;
  const element& default_element() const;

 private:
  friend class dimension;
  element& edit(std::string_view element_name);
  void link_edges();
  void assign_levels();

  std::string dimension_name_;
  outline source_;
  std::vector<element> elements_;
  std::unordered_map<std::string, std::uint32_t> by_name_;
};

struct attribute {
  std::string name;
  attribute_type type = attribute_type::string;
};

class dimension {
 public:
  /// Starts with an empty hierarchy of the same name.
  explicit dimension(std::string dimension_name);

  const std::string& name() const { return name_; }
  const std::vector<std::shared_ptr<const hierarchy>>& hierarchies() const { return hierarchies_; }
  const hierarchy& default_hierarchy() const { return *hierarchies_.front(); }
  const hierarchy* find(std::string_view hierarchy_name) const;
  const hierarchy& at(std::string_view hierarchy_name) const;
  /// One more than the highest slot ever given out.
  slot slot_count() const { return slot_count_; }

  /// Adds a hierarchy or replaces its namesake. Elements that keep their type keep their cells.
  void put(outline source);
  void remove(std::string_view hierarchy_name);

  std::vector<attribute> attributes;
  /// Scoped by `subset_scope`.
  registry<subset> subsets;

 private:
  void install(outline source);
  void refresh_leaves();

  std::string name_;
  std::vector<std::shared_ptr<const hierarchy>> hierarchies_;
  slot slot_count_ = 0;
};

/// Refuses a name that an object other than an element may not have.
void check_object_name(std::string_view name);

}  // namespace tm1flow::emulator::model
