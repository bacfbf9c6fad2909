#include "emulator/mdx/sets.hpp"

#include <algorithm>

#include "emulator/common/scanner.hpp"
#include "emulator/mdx/arguments.hpp"

namespace tm1flow::emulator::mdx {
namespace {

using kind = expression::kind;

tuple_set as_set(tuple_list list) {
  tuple_set result;
  if (!list.columns.empty()) result.push_back(std::move(list));
  return result;
}

tuple_set cross_join_all(const arguments& given) {
  tuple_set result = given.set(0);
  for (std::size_t i = 1; i < given.size(); ++i) result = cross_join(std::move(result), given.set(i));
  return result;
}

tuple_set evaluate_call(const expression& call, name_resolver& names) {
  const arguments given(call, names);
  const std::string name = text::fold(call.text);
  // The one function whose result is not written out.
  if (name == "crossjoin" || name == "*") {
    if (given.size() < 2) throw given.wrong("two sets");
    return cross_join_all(given);
  }
  for (const auto table : {hierarchy_functions(), list_functions()}) {
    const auto found = std::ranges::find(table, name, &set_function::folded_name);
    if (found == table.end()) continue;
    given.expect_count(found->least_arguments, found->most_arguments);
    return as_set(found->run(given));
  }
  throw not_implemented("The MDX function " + in_quotes(call.text));
}

}  // namespace

tuple_list evaluate_text(std::string_view source, name_resolver& names) {
  // Each level may be as deep as the parser allows, so few levels fit on the stack.
  scanner::limit_depth(++names.nesting * 16);
  tuple_list result = flatten(evaluate_set(parse_expression(source), names));
  --names.nesting;
  return result;
}

tuple_list evaluate_subset(const model::subset& source, name_resolver& names) {
  const model::hierarchy& in = names.hierarchy(std::array{source.dimension, source.hierarchy});
  tuple_list result{{&in}};
  if (source.expression) result.append_list(evaluate_text(*source.expression, names));
  for (const std::string& name : source.elements) {
    // An element that has been deleted drops out.
    if (const model::element* found = in.find(name)) result.members.push_back(member_of(*found));
  }
  const model::attribute_reader values(names.objects(), source.dimension);
  const auto alias =
      names.objects().settings().alias_as_member_name ? values.index_of(source.alias) : std::nullopt;
  if (!alias || values.attributes()[*alias].type != model::attribute_type::alias) return result;
  for (member& m : result.members) {
    if (m.element != nullptr) m.name = values.shown(*m.element, *alias).text;
  }
  return result;
}

tuple_set evaluate_set(const expression& source, name_resolver& names) {
  const arguments items(source, names);
  switch (source.what) {
    case kind::name:
    case kind::word:
      if (const model::subset* named = names.subset_for(source)) {
        return as_set(evaluate_subset(*named, names));
      }
      return as_set(names.members(source));
    case kind::call:
      return evaluate_call(source, names);
    case kind::subset:
      return as_set(evaluate_subset(*source.subset, names));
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
