#include "emulator/mdx/sets.hpp"

#include <algorithm>
#include <set>

#include "emulator/common/refusal.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::mdx {
namespace {

using kind = expression::kind;
using model::element;

tuple_set as_set(tuple_list list) {
  tuple_set result;
  if (!list.columns.empty()) result.push_back(std::move(list));
  return result;
}

/// The arguments of one function call, evaluated on demand.
class arguments {
 public:
  arguments(const expression& call, name_resolver& names) : call_(call), names_(names) {}

  std::size_t size() const { return call_.arguments.size(); }
  tuple_set set(std::size_t i) const { return evaluate_set(call_.arguments[i], names_); }
  tuple_list list(std::size_t i) const { return flatten(set(i)); }
  const model::hierarchy& hierarchy(std::size_t i) const {
    return names_.hierarchy(call_.arguments[i].parts);
  }

  tuple_list members(std::size_t i) const {
    tuple_list result = list(i);
    if (result.columns.size() > 1) throw wrong("members of one hierarchy");
    return result;
  }

  /// Empty if the member is unknown and ignored.
  tuple_list one_member(std::size_t i) const {
    tuple_list result = members(i);
    if (result.size() > 1) throw wrong("a single member");
    return result;
  }

  std::size_t count(std::size_t i) const {
    const expression& given = call_.arguments[i];
    if (given.what != kind::number || given.number < 0) throw wrong("a number that is not negative");
    return static_cast<std::size_t>(std::min(given.number, 1e15));
  }

  bool is_word(std::size_t i, std::string_view word) const {
    return i < size() && call_.arguments[i].what == kind::word &&
           text::same_name(call_.arguments[i].parts.front(), word);
  }

  /// Whether the optional argument `i` is there. It can only be `word`.
  bool flag(std::size_t i, std::string_view word) const {
    if (i < size() && !is_word(i, word)) throw wrong(std::string(word));
    return i < size();
  }

  refusal wrong(const std::string& expected) const {
    return bad_request(in_quotes(call_.text) + " expects " + expected + ".", mdx_error);
  }

 private:
  const expression& call_;
  name_resolver& names_;
};

/// Tuples by identity, whichever parent or alias their members came by.
class tuple_index {
 public:
  tuple_index() = default;
  explicit tuple_index(const tuple_list& list) {
    for (std::size_t i = 0; i < list.size(); ++i) insert(list.tuple(i));
  }
  bool insert(std::span<const member> tuple) { return keys_.insert(key(tuple)).second; }
  bool contains(std::span<const member> tuple) const { return keys_.contains(key(tuple)); }

 private:
  static std::vector<const void*> key(std::span<const member> tuple) {
    std::vector<const void*> result;
    for (const member& m : tuple) result.push_back(m.element != nullptr ? &m.element->name : m.name);
    return result;
  }
  std::set<std::vector<const void*>> keys_;
};

template <class Predicate>
tuple_list keep_if(const tuple_list& source, Predicate keep) {
  tuple_list result{source.columns};
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (keep(source.tuple(i))) result.append(source.tuple(i));
  }
  return result;
}

tuple_list without_repeats(const tuple_list& source) {
  tuple_index seen;
  return keep_if(source, [&](auto tuple) { return seen.insert(tuple); });
}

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

/// In hierarchy order, so an element comes once for each way down to it.
tuple_list all_members(const arguments& given) {
  tuple_list result{{&given.hierarchy(0)}};
  for (const element& e : result.columns.front()->elements()) {
    if (e.parents.empty()) drill(result, member_of(e), [](const member&, std::size_t) { return true; });
  }
  return result;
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

tuple_list filter_by_level(const arguments& given) {
  std::vector<std::size_t> levels;
  for (std::size_t i = 1; i < given.size(); ++i) levels.push_back(given.count(i));
  return keep_if(given.members(0), [&](auto tuple) {
    return tuple[0].element != nullptr && std::ranges::count(levels, tuple[0].element->level) != 0;
  });
}

tuple_list head(const arguments& given) {
  tuple_list result = given.list(0);
  const std::size_t count = std::min(given.size() > 1 ? given.count(1) : 1, result.size());
  result.members.resize(count * result.columns.size());
  return result;
}

tuple_list distinct(const arguments& given) {
  return without_repeats(given.list(0));
}

tuple_list set_union(const arguments& given) {
  tuple_list result = given.list(0);
  result.append_list(given.list(1));
  return given.flag(2, "ALL") ? result : without_repeats(result);
}

tuple_list except(const arguments& given) {
  tuple_list source = given.list(0);
  const tuple_list removed = given.list(1);
  source.match_columns(removed);
  const tuple_index index(removed);
  const tuple_list result = keep_if(source, [&](auto tuple) { return !index.contains(tuple); });
  return given.flag(2, "ALL") ? result : without_repeats(result);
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

struct function {
  std::string_view folded_name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  tuple_list (*run)(const arguments&);
};
constexpr std::size_t any_number = 1000;
constexpr function functions[] = {{":", 2, 2, range},
                                  {"allmembers", 1, 1, all_members},
                                  {"children", 1, 1, children},
                                  {"defaultmember", 1, 1, hierarchy_default},
                                  {"descendants", 1, 3, descendants},
                                  {"distinct", 1, 1, distinct},
                                  {"except", 2, 3, except},
                                  {"head", 1, 2, head},
                                  {"members", 1, 1, all_members},
                                  {"parent", 1, 1, parent},
                                  {"tm1drilldownmember", 1, 3, drill_down_member},
                                  {"tm1filterbylevel", 2, any_number, filter_by_level},
                                  {"tm1subsetall", 1, 1, subset_all},
                                  {"union", 2, 3, set_union}};

tuple_set cross_join_all(const arguments& given) {
  tuple_set result = given.set(0);
  for (std::size_t i = 1; i < given.size(); ++i) result = cross_join(std::move(result), given.set(i));
  return result;
}

tuple_set evaluate_call(const expression& call, name_resolver& names) {
  const arguments given(call, names);
  const std::string name = text::fold(call.text);
  // The one function whose result is not written out.
  if (name == "crossjoin") {
    if (given.size() < 2) throw given.wrong("two sets");
    return cross_join_all(given);
  }
  const auto* found = std::ranges::find(functions, name, &function::folded_name);
  if (found == std::end(functions)) throw not_implemented("The MDX function " + in_quotes(call.text));
  if (given.size() < found->least_arguments || given.size() > found->most_arguments) {
    throw given.wrong("another number of arguments");
  }
  return as_set(found->run(given));
}

}  // namespace

tuple_set evaluate_set(const expression& source, name_resolver& names) {
  const arguments items(source, names);
  switch (source.what) {
    case kind::name:
    case kind::word:
      return as_set(names.members(source));
    case kind::call:
      return evaluate_call(source, names);
    case kind::tuple:
      return items.size() == 0 ? tuple_set() : cross_join_all(items);
    case kind::set: {
      if (items.size() == 1) return items.set(0);
      tuple_list result;
      for (std::size_t i = 0; i < items.size(); ++i) result.append_list(items.list(i));
      return as_set(std::move(result));
    }
    default:
      throw bad_request("Expected a set, a tuple or a member, not a value.", mdx_error);
  }
}

}  // namespace tm1flow::emulator::mdx
