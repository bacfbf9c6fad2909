#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "emulator/model/dimension.hpp"

namespace tm1flow::emulator::mdx {

/// An element as a set reached it, or a calculated member.
struct member {
  /// Null for a calculated member.
  const model::element* element = nullptr;
  /// The principal name or an alias. A calculated member is identified by this address.
  const std::string* name = nullptr;
  /// Which of the element's parents it hangs from, if it has any.
  std::uint32_t parent = 0;
};

inline member member_of(const model::element& element) {
  return {&element, &element.name};
}

/// The member for `child` under `parent`.
member child_member(const model::element& parent, const model::element& child);

/// The link to a member's parent, or null.
const model::element::link* parent_link(const member& child);

/// Tuples written out one after another.
struct tuple_list {
  std::vector<const model::hierarchy*> columns;
  std::vector<member> members = {};

  std::size_t size() const { return columns.empty() ? 0 : members.size() / columns.size(); }
  std::span<const member> tuple(std::size_t index) const {
    return std::span(members).subspan(index * columns.size(), columns.size());
  }
  /// Refuses to grow past what memory can be expected to hold.
  void append(std::span<const member> more);
  void append_list(const tuple_list& more);
  /// Refuses tuples of other hierarchies. A list without columns, `{}`, goes with any.
  void match_columns(const tuple_list& other);
};

tuple_list single(const model::hierarchy& in, const member& only);
tuple_list default_member(const model::hierarchy& of);

/// The cross product of its factors, the last varying fastest. It is written out only when a function
/// needs that, so a crossjoin costs the sum of its parts. No factors means `{}`.
using tuple_set = std::vector<tuple_list>;

/// Multiplies counts of tuples or cells, and refuses an overflow.
std::uint64_t checked_product(std::uint64_t a, std::uint64_t b);

tuple_set cross_join(tuple_set left, tuple_set right);
tuple_list flatten(tuple_set set);

}  // namespace tm1flow::emulator::mdx
