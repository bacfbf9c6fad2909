#include "emulator/mdx/tuple_set.hpp"

#include <algorithm>
#include <limits>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::mdx {
namespace {

constexpr std::uint64_t max_listed_members = 50'000'000;

void limit_members(std::uint64_t count) {
  if (count > max_listed_members) throw bad_request("SystemOutOfMemory: the set is too large to list.");
}

tuple_list product(const tuple_list& left, const tuple_list& right) {
  tuple_list result{left.columns};
  result.columns.insert(result.columns.end(), right.columns.begin(), right.columns.end());
  limit_members(checked_product(checked_product(left.size(), right.size()), result.columns.size()));
  for (std::size_t l = 0; l < left.size(); ++l) {
    for (std::size_t r = 0; r < right.size(); ++r) {
      result.append(left.tuple(l));
      result.append(right.tuple(r));
    }
  }
  return result;
}

}  // namespace

member child_member(const model::element& parent, const model::element& child) {
  const auto link = std::ranges::find(child.parents, &parent, &model::element::link::to);
  return {&child, &child.name, static_cast<std::uint32_t>(link - child.parents.begin())};
}

const model::element::link* parent_link(const member& child) {
  if (child.element == nullptr || child.element->parents.empty()) return nullptr;
  return &child.element->parents[child.parent];
}

void tuple_list::append(std::span<const member> more) {
  limit_members(members.size() + more.size());
  members.insert(members.end(), more.begin(), more.end());
}

void tuple_list::append_list(const tuple_list& more) {
  match_columns(more);
  append(more.members);
}

void tuple_list::match_columns(const tuple_list& other) {
  if (columns.empty()) columns = other.columns;
  if (!other.columns.empty() && other.columns != columns) {
    throw bad_request("The tuples of a set must have the same hierarchies, in the same order.", mdx_error);
  }
}

tuple_list single(const model::hierarchy& in, const member& only) {
  return {{&in}, {only}};
}

tuple_list default_member(const model::hierarchy& of) {
  return single(of, member_of(of.default_element()));
}

std::uint64_t checked_product(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t limit = std::numeric_limits<std::int64_t>::max();
  if (b != 0 && a > limit / b) throw bad_request("SystemOutOfMemory: there are too many tuples to count.");
  return a * b;
}

tuple_set cross_join(tuple_set left, tuple_set right) {
  const bool is_empty = left.empty() || right.empty();
  for (tuple_list& factor : right) {
    for (const model::hierarchy* column : factor.columns) {
      const auto has_it = [&](const tuple_list& f) { return std::ranges::count(f.columns, column) != 0; };
      if (std::ranges::any_of(left, has_it)) {
        throw bad_request("Hierarchy " + in_quotes(column->name()) + " appears twice in a tuple.", mdx_error);
      }
    }
    left.push_back(std::move(factor));
  }
  if (is_empty && !left.empty()) left.front().members.clear();
  return left;
}

tuple_list flatten(tuple_set set) {
  if (set.empty()) return {};
  tuple_list result = std::move(set.front());
  for (std::size_t i = 1; i < set.size(); ++i) result = product(result, set[i]);
  return result;
}

}  // namespace tm1flow::emulator::mdx
