#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emulator/mdx/parser.hpp"
#include "emulator/mdx/tuple_set.hpp"
#include "emulator/model/element_index.hpp"

namespace tm1flow::emulator::mdx {

/// Who runs a statement, and how strictly.
struct asker {
  /// Private subsets are this user's.
  std::string user;
  unknown_member unknown_members;
};

/// Finds what the names in one statement stand for.
class name_resolver {
 public:
  /// A member named without its dimension is sought in `cube`, if there is one.
  name_resolver(const model::catalog& objects, asker who, const model::cube* cube)
      : objects_(objects), asker_(std::move(who)), cube_(cube) {}

  const model::catalog& objects() const { return objects_; }
  const model::cube* cube() const { return cube_; }

  /// `[dimension]` or `[dimension].[hierarchy]`.
  const model::hierarchy& hierarchy(std::span<const std::string> parts) const;
  /// The hierarchy named by all but the last part of a name.
  const model::hierarchy& owner(const expression& name) const;
  /// One member, or none if it is unknown and the settings say to ignore that.
  tuple_list members(const expression& name);

  /// Makes a calculated member known. `name` must outlive the sets that hold it.
  void define(const model::hierarchy& in, const std::string& name);

  /// A private subset hides a public one. Null if there is none.
  const model::subset* find_subset(const model::hierarchy& in, std::string_view name, bool public_only) const;
  /// The subset that a name stands for if no member has that name, or null.
  const model::subset* subset_for(const expression& name);

  member current_member(const model::hierarchy& of) const;

  /// The members that `WHERE` has named and that `Filter` and its like are looking at, innermost last.
  std::vector<std::pair<const model::hierarchy*, member>> current;
  /// How many subsets and strings are being evaluated inside one another.
  std::size_t nesting = 0;

 private:
  tuple_list unqualified(const std::string& name);
  std::optional<member> find(const model::hierarchy& in, std::string_view name);
  std::optional<member> find_by_ancestry(const model::hierarchy& in, std::string_view path);
  std::optional<member> find_element(const model::hierarchy& in, std::string_view name);

  const model::catalog& objects_;
  asker asker_;
  const model::cube* cube_;
  std::vector<std::pair<const model::hierarchy*, const std::string*>> calculated_;
  std::unordered_map<const model::hierarchy*, model::element_index> elements_;
};

}  // namespace tm1flow::emulator::mdx
