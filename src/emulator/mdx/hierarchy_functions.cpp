#include <algorithm>
#include <map>
#include <utility>

#include "emulator/mdx/arguments.hpp"
#include "emulator/mdx/tuple_index.hpp"

namespace tm1flow::emulator::mdx {
namespace {

using model::element;

/// Appends `top`, then depth first what lies below each member for which `opens(member, depth)` holds.
void drill(tuple_list& into, const member& top,
           const std::function<bool(const member&, std::size_t)>& opens) {
  std::vector<std::pair<member, std::size_t>> pending{{top, 0}};
  while (!pending.empty()) {
    const auto [next, depth] = pending.back();
    pending.pop_back();
    into.append({&next, 1});
    if (next.element == nullptr || !opens(next, depth)) continue;
    const auto& children = next.element->children;
    for (std::size_t i = children.size(); i-- > 0;) {
      pending.emplace_back(child_member(*next.element, *children[i].to), depth + 1);
    }
  }
}

bool always(const member& /*opened*/, std::size_t /*depth*/) {
  return true;
}

/// In hierarchy order, so an element comes once for each way down to it.
tuple_list members_of(const model::hierarchy& in) {
  tuple_list result{{&in}};
  for (const element& e : in.elements()) {
    if (e.parents.empty()) drill(result, member_of(e), always);
  }
  return result;
}

tuple_list all_members(const arguments& given) {
  return members_of(given.hierarchy(0));
}

tuple_list subset_all(const arguments& given) {
  tuple_list result{{&given.hierarchy(0)}};
  for (const element& e : result.columns.front()->elements()) result.members.push_back(member_of(e));
  return result;
}

tuple_list hierarchy_default(const arguments& given) {
  return default_member(given.hierarchy(0));
}

tuple_list children(const arguments& given) {
  const tuple_list parents = given.one_member(0);
  tuple_list result{parents.columns};
  for (const member& top : parents.members) {
    drill(result, top, [](const member&, std::size_t depth) { return depth == 0; });
    result.members.erase(result.members.begin());
  }
  return result;
}

tuple_list parent(const arguments& given) {
  const tuple_list source = given.one_member(0);
  tuple_list result{source.columns};
  for (const member& child : source.members) {
    if (const element::link* link = parent_link(child)) result.members.push_back(member_of(*link->to));
  }
  return result;
}

/// Which members `Descendants` keeps, by their depth against the given distance.
struct descendant_flag {
  const char* name;
  bool before, self, after;
};
constexpr descendant_flag descendant_flags[] = {{"SELF", false, true, false},
                                                {"AFTER", false, false, true},
                                                {"BEFORE", true, false, false},
                                                {"BEFORE_AND_AFTER", true, false, true},
                                                {"SELF_AND_AFTER", false, true, true},
                                                {"SELF_AND_BEFORE", true, true, false},
                                                {"SELF_BEFORE_AFTER", true, true, true},
                                                {"LEAVES", false, true, false}};

tuple_list descendants(const arguments& given) {
  const tuple_list tops = given.members(0);
  const std::size_t distance = given.size() > 1 ? given.count(1) : 0;
  descendant_flag flag{"", false, true, given.size() == 1};
  if (given.size() == 3) {
    const auto* found =
        std::ranges::find_if(descendant_flags, [&](const auto& f) { return given.is_word(2, f.name); });
    if (found == std::end(descendant_flags)) throw given.wrong("a flag such as SELF or LEAVES");
    flag = *found;
  }
  const bool leaves = given.is_word(2, "LEAVES");
  tuple_list result{tops.columns};
  tuple_list visited{tops.columns};
  for (const member& top : tops.members) {
    drill(visited, top, [&](const member& m, std::size_t depth) {
      const bool at_its_depth = depth == distance ? flag.self : (depth < distance ? flag.before : flag.after);
      if (leaves ? m.element->children.empty() : at_its_depth) result.members.push_back(m);
      return depth < distance || flag.after;
    });
  }
  return result;
}

tuple_list drill_down_member(const arguments& given) {
  const tuple_list source = given.members(0);
  const bool all = given.size() == 1 || given.is_word(1, "ALL");
  const tuple_index targets(all ? tuple_list() : given.members(1));
  const bool recursive = given.flag(2, "RECURSIVE");
  tuple_list result{source.columns};
  for (const member& top : source.members) {
    drill(result, top, [&](const member& m, std::size_t depth) {
      return (recursive || depth == 0) && (all || targets.contains({&m, 1}));
    });
  }
  return result;
}

/// The elements of the ends' level from one end to the other, in element order.
tuple_list range(const arguments& given) {
  tuple_list ends = given.one_member(0);
  ends.append_list(given.one_member(1));
  tuple_list result{ends.columns};
  if (ends.size() != 2) return result;
  const element* from = ends.members[0].element;
  const element* to = ends.members[1].element;
  if (from == nullptr || to == nullptr || from->level != to->level) throw given.wrong("members of one level");
  if (to->index < from->index) std::swap(from, to);
  for (const element& e : std::span(from, to + 1)) {
    if (e.level == from->level) result.members.push_back(member_of(e));
  }
  return result;
}

/// Of a hierarchy or of members. Each comes once.
tuple_list leaves(const arguments& given) {
  const std::vector<std::string>& parts = given.at(0).parts;
  const model::dimension* named =
      parts.empty() || parts.size() > 2 ? nullptr : given.names().objects().find_dimension(parts.front());
  const model::hierarchy* whole = named != nullptr ? named->find(parts.back()) : nullptr;
  const tuple_list tops = whole != nullptr ? members_of(*whole) : given.members(0);
  tuple_list below{tops.columns};
  tuple_index opened;
  for (const member& top : tops.members) {
    drill(below, top, [&](const member& m, std::size_t) { return opened.insert({&m, 1}); });
  }
  tuple_index seen;
  std::erase_if(below.members, [&](const member& m) {
    return m.element == nullptr || !m.element->is_leaf() || !seen.insert({&m, 1});
  });
  return below;
}

tuple_list ancestors(const arguments& given) {
  const tuple_list source = given.one_member(0);
  tuple_list result{source.columns};
  for (member next : source.members) {
    while (const element::link* link = parent_link(next)) {
      result.members.push_back(next = member_of(*link->to));
    }
  }
  return result;
}

template <bool Last>
tuple_list outer_child(const arguments& given) {
  tuple_list result = children(given);
  if (!result.members.empty()) result.members = {Last ? result.members.back() : result.members.front()};
  return result;
}

/// Moves along the elements of a member's level: by the second argument, or else by one.
template <bool Forwards>
tuple_list neighbour(const arguments& given) {
  const tuple_list source = given.one_member(0);
  tuple_list result{source.columns};
  if (source.members.empty() || source.members.front().element == nullptr) return result;
  const std::vector<element>& all = source.columns.front()->elements();
  const element& start = *source.members.front().element;
  std::size_t steps = given.size() > 1 ? given.count(1) : 1;
  for (std::size_t i = start.index; i < all.size(); Forwards ? ++i : --i) {
    if (all[i].level == start.level && steps-- == 0) {
      return single(*source.columns.front(), member_of(all[i]));
    }
  }
  return result;
}

tuple_list hierarchize(const arguments& given) {
  tuple_list result = given.members(0);
  if (result.columns.empty()) return result;
  std::map<std::pair<const element*, std::uint32_t>, std::size_t> places;
  for (const member& m : members_of(*result.columns.front()).members) {
    places.emplace(std::pair{m.element, m.parent}, places.size());
  }
  std::ranges::stable_sort(result.members, {}, [&](const member& m) {
    return m.element != nullptr ? places.at({m.element, m.parent}) : places.size();
  });
  return result;
}

tuple_list current_member(const arguments& given) {
  return single(given.hierarchy(0), given.names().current_member(given.hierarchy(0)));
}

tuple_list subset_to_set(const arguments& given) {
  const bool public_only = given.size() == 3 && text::same_name(given.text(2), "public");
  const model::subset* found = given.names().find_subset(given.hierarchy(0), given.text(1), public_only);
  if (found == nullptr) throw bad_request(in_quotes(given.text(1)) + " : subset not found", mdx_error);
  return evaluate_subset(*found, given.names());
}

constexpr set_function functions[] = {{":", 2, 2, range},
                                      {"allmembers", 1, 1, all_members},
                                      {"ancestors", 1, 1, ancestors},
                                      {"children", 1, 1, children},
                                      {"currentmember", 1, 1, current_member},
                                      {"defaultmember", 1, 1, hierarchy_default},
                                      {"descendants", 1, 3, descendants},
                                      {"drilldownlevel", 1, 1, drill_down_member},
                                      {"drilldownmember", 2, 3, drill_down_member},
                                      {"firstchild", 1, 1, outer_child<false>},
                                      {"hierarchize", 1, 1, hierarchize},
                                      {"lag", 2, 2, neighbour<false>},
                                      {"lastchild", 1, 1, outer_child<true>},
                                      {"lead", 2, 2, neighbour<true>},
                                      {"leaves", 1, 1, leaves},
                                      {"members", 1, 1, all_members},
                                      {"nextmember", 1, 1, neighbour<true>},
                                      {"parent", 1, 1, parent},
                                      {"prevmember", 1, 1, neighbour<false>},
                                      {"tm1drilldownmember", 1, 3, drill_down_member},
                                      {"tm1subsetall", 1, 1, subset_all},
                                      {"tm1subsettoset", 2, 3, subset_to_set}};

}  // namespace

std::span<const set_function> hierarchy_functions() {
  return functions;
}

}  // namespace tm1flow::emulator::mdx
