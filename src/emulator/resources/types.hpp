#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "emulator/mdx/cellset.hpp"
#include "emulator/model/catalog.hpp"
#include "emulator/odata/schema.hpp"
#include "emulator/odata/url.hpp"
#include "emulator/resources/session.hpp"

/// The entity types of TM1's schema, and the handle that stands for an entity of each.
namespace tm1flow::emulator::resources {

/// Everything that one reply's handles point into. It lives until the reply has been sent.
struct scope {
  std::shared_ptr<const model::catalog> objects;
  resources::login login;
  bool hides_rules = false;
  /// Weak, because a session keeps its async replies.
  std::weak_ptr<resources::session> session;
  odata::query_options options;
  std::vector<std::shared_ptr<const void>> pinned;

  template <class Object>
  const Object* pin(const std::shared_ptr<const Object>& object) {
    pinned.push_back(object);
    return object.get();
  }
};

/// The service root, and the session and user that hang from it.
struct root_handle {
  resources::scope* scope;
};
struct cube_handle {
  const model::catalog* objects;
  const model::cube* cube;
  bool hides_rules;
};
struct dimension_handle {
  const model::catalog* objects;
  const model::dimension* dimension;
};
struct hierarchy_handle {
  const model::catalog* objects;
  const model::hierarchy* hierarchy;
};
struct element_handle {
  hierarchy_handle in;
  const model::element* element;
};
struct edge_handle {
  hierarchy_handle in;
  const model::outline::edge* edge;
};
struct attribute_handle {
  hierarchy_handle in;
  const model::attribute* attribute;
};
struct member_handle {
  hierarchy_handle in;
  mdx::member member;
  /// Null for every attribute.
  const mdx::attribute_choice* attributes = nullptr;
};
struct cellset_handle {
  const mdx::cellset* cellset;
  bool hides_rules;
};
struct axis_handle {
  const mdx::axis* axis;
};

const odata::entity_type& root_type();
const odata::entity_type& session_type();
const odata::entity_type& cube_type();
const odata::entity_type& dimension_type();
const odata::entity_type& hierarchy_type();
const odata::entity_type& element_type();
const odata::entity_type& edge_type();
const odata::entity_type& attribute_type();
const odata::entity_type& member_type();
const odata::entity_type& cellset_type();
const odata::entity_type& axis_type();

// In the order of `model::element_type` and `model::attribute_type`.
inline constexpr std::array<odata::enumerator, 3> element_type_names{
    {{1, "Numeric"}, {2, "String"}, {3, "Consolidated"}}};
inline constexpr std::array<odata::enumerator, 3> attribute_type_names{
    {{0, "Numeric"}, {1, "String"}, {2, "Alias"}}};

/// `[dimension].[hierarchy].[name]`.
std::string unique_name(const model::hierarchy& in, std::string_view name);
odata::named_values attributes_of(const element_handle& source);

/// The collection of `make(i)` for each `i` below `size`.
template <class Make>
odata::collection collection_of(std::uint64_t size, const Make& make) {
  return {size, [make](std::uint64_t i) { return odata::entity::of(make(i)); }};
}

/// The entity of `handle`, if `object` is not null.
template <class Handle>
std::optional<odata::entity> entity_if(const void* object, const Handle& handle) {
  if (object == nullptr) return std::nullopt;
  return odata::entity::of(handle);
}

}  // namespace tm1flow::emulator::resources
