#include "emulator/mdx/views.hpp"

#include <utility>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::mdx {
namespace {

using kind = expression::kind;
using selections = std::span<const model::view::selection>;

expression set_of(const model::view::selection& selection, const model::catalog& objects) {
  return {.what = kind::subset, .subset = &subset_of(selection, objects)};
}

expression all_elements(const std::string& dimension) {
  return {.what = kind::call, .text = "TM1SubsetAll", .arguments = {name_expression({dimension})}};
}

select_statement parsed(const model::view& source, const model::cube& cube) {
  select_statement result = parse_select(*source.mdx);
  if (!text::same_name(result.cube, cube.name)) {
    throw bad_request("View " + in_quotes(source.name) + " queries another cube than its own.", mdx_error);
  }
  return result;
}

}  // namespace

const model::subset& subset_of(const model::view::selection& selection, const model::catalog& objects) {
  const model::subset& given = selection.subset;
  if (given.name.empty()) return given;
  const auto* found = objects.dimension_at(given.dimension)
                          .subsets.find(given.name, model::subset_scope(given.hierarchy, given.owner));
  if (found == nullptr) throw not_found(given.name, "Subset");
  return *found;
}

select_statement statement_of(const model::view& source, const model::cube& cube,
                              const model::catalog& objects) {
  if (source.mdx) return parsed(source, cube);
  select_statement result{{}, {}, cube.name, expression{kind::tuple}};
  for (const auto& [on_axis, non_empty] :
       {std::pair{selections(source.columns), source.suppress_empty_columns},
        std::pair{selections(source.rows), source.suppress_empty_rows}}) {
    if (on_axis.empty()) continue;
    result.axes.push_back({result.axes.size(), non_empty, {kind::tuple}});
    for (const auto& selection : on_axis) {
      result.axes.back().set.arguments.push_back(set_of(selection, objects));
    }
  }
  for (const auto& title : source.titles) {
    result.slicer->arguments.push_back(
        name_expression({title.subset.dimension, title.subset.hierarchy, title.selected}));
  }
  return result;
}

select_statement extract_statement(const model::view& source, const model::cube& cube,
                                   const model::catalog& objects) {
  if (source.mdx) return parsed(source, cube);
  expression everything{kind::tuple};
  for (const std::string& dimension : cube.dimensions) {
    const std::size_t before = everything.arguments.size();
    for (const selections group :
         {selections(source.titles), selections(source.rows), selections(source.columns)}) {
      for (const auto& selection : group) {
        if (selection.subset.dimension == dimension) {
          everything.arguments.push_back(set_of(selection, objects));
        }
      }
    }
    if (everything.arguments.size() == before) everything.arguments.push_back(all_elements(dimension));
  }
  return {{}, {{0, false, std::move(everything)}}, cube.name, std::nullopt};
}

}  // namespace tm1flow::emulator::mdx
