#include "emulator/mdx/cellset.hpp"

#include <algorithm>
#include <limits>

#include "emulator/common/refusal.hpp"
#include "emulator/common/token.hpp"
#include "emulator/mdx/non_empty.hpp"
#include "emulator/mdx/sets.hpp"

namespace tm1flow::emulator::mdx {
namespace {

using kind = expression::kind;

refusal not_in_cube(const model::hierarchy& stranger, const model::cube& cube) {
  return bad_request(
      "Dimension " + in_quotes(stranger.dimension_name()) + " is not part of cube " + in_quotes(cube.name),
      mdx_error);
}

void limit_cardinality(const axis& checked) {
  if (checked.cardinality() > std::numeric_limits<std::int32_t>::max()) {
    throw bad_request("SystemOutOfMemory: an axis has too many tuples.");
  }
}

class cellset_builder {
 public:
  cellset_builder(cellset& result, const asker& who)
      : result_(result), objects_(*result.objects), names_(objects_, who, result.cube) {}

  void add_calculation(const select_statement::calculated_member& definition) {
    const model::hierarchy& owner = names_.owner(definition.name);
    calculation& added = result_.calculations.emplace_back(calculation{definition.name.parts.back()});
    const expression& value = definition.value;
    if (value.what == kind::number) {
      added.constant = value.number;
    } else if (value.what == kind::text) {
      added.constant = value.text;
    } else if (value.what == kind::cube_reference) {
      refer(added, objects_.cube_at(value.text), {.what = kind::tuple, .arguments = value.arguments});
    } else if (value.what == kind::tuple || value.what == kind::name) {
      refer(added, *result_.cube, value);
    } else {
      throw not_implemented("A calculated member other than a constant or a cell reference");
    }
    names_.define(owner, added.name);
  }

  void add_axis(const select_statement::axis& source) {
    axis& added = add(evaluate_set(source.set, names_));
    if (!source.properties.empty()) added.attributes.emplace();
    for (const expression& property : source.properties) {
      // Built-in properties such as MEMBER_NAME are always there.
      if (property.what == kind::word || property.what == kind::call) continue;
      const model::hierarchy& owner = names_.owner(property);
      added.attributes->emplace_back(&owner, property.parts.back());
    }
  }

  /// Before the axes, whose filters read cells at its members.
  tuple_list evaluate_where(const std::optional<expression>& where) {
    tuple_list named = where ? flatten(evaluate_set(*where, names_)) : tuple_list();
    if (named.size() > 1) throw not_implemented("A set of several tuples in WHERE");
    for (const model::hierarchy* column : named.columns) position_in(*result_.cube, *column, objects_);
    for (std::size_t c = 0; c < named.members.size(); ++c) {
      names_.current.emplace_back(named.columns[c], named.members[c]);
    }
    return named;
  }

  /// The members of `WHERE`, and the default member of each dimension that is still missing.
  void add_slicer(const tuple_list& named) {
    tuple_set slicer;
    for (const model::dimension* dimension : objects_.shown_dimensions(*result_.cube)) {
      const std::size_t before = slicer.size();
      for (std::size_t c = 0; c < named.columns.size(); ++c) {
        if (named.columns[c]->dimension_name() != dimension->name()) continue;
        slicer.push_back({{named.columns[c]}});
        if (!named.members.empty()) slicer.back().members.push_back(named.members[c]);
      }
      const bool on_an_axis =
          std::ranges::count(used_, dimension->name(), &model::hierarchy::dimension_name) != 0;
      if (slicer.size() == before && !on_an_axis) {
        slicer.push_back(default_member(dimension->default_hierarchy()));
      }
    }
    if (!slicer.empty()) add(std::move(slicer));
  }

 private:
  void refer(calculation& target, const model::cube& cube, const expression& tuple) {
    const tuple_list named = flatten(evaluate_set(tuple, names_));
    if (named.size() != 1) throw bad_request("A cell reference needs one tuple of known members.", mdx_error);
    const model::cube_reader checks_rules(objects_, cube);
    target.cube = &cube;
    for (std::size_t d = 0; d < cube.dimensions.size(); ++d) {
      const model::hierarchy& h = objects_.dimension_at(cube.dimensions[d]).default_hierarchy();
      target.defaults.push_back({&h.default_element(), d});
    }
    for (std::size_t c = 0; c < named.columns.size(); ++c) {
      const auto position = cube.position_of(named.columns[c]->dimension_name());
      if (!position) throw not_in_cube(*named.columns[c], cube);
      if (named.members[c].element == nullptr) throw not_implemented("A reference to a calculated member");
      target.named.push_back({named.members[c].element, *position});
    }
  }

  axis& add(tuple_set set) {
    axis& added = result_.axes.emplace_back(result_.objects, result_.axes.size(), std::move(set));
    for (axis::column& column : added.columns) {
      const model::hierarchy& h = *column.hierarchy;
      if (std::ranges::count(used_, &h) != 0) {
        throw bad_request("Hierarchy " + in_quotes(h.name()) + " is used more than once.", mdx_error);
      }
      used_.push_back(&h);
      column.position = position_in(*result_.cube, h, objects_);
    }
    return added;
  }

  cellset& result_;
  const model::catalog& objects_;
  name_resolver names_;
  std::vector<const model::hierarchy*> used_;
};

/// Beside a filled axis, version 11 takes `{}` for one tuple of no members.
void widen_blank_axes(std::vector<axis>& axes) {
  if (std::ranges::all_of(axes, [](const axis& a) { return a.product_size == 0; })) return;
  for (axis& a : axes) {
    if (a.columns.empty()) a.product_size = 1;
  }
}

}  // namespace

axis::axis(std::shared_ptr<const model::catalog> snapshot, std::uint64_t number, tuple_set set)
    : objects(std::move(snapshot)), ordinal(number), factors(std::move(set)) {
  std::uint64_t stride = 1;
  for (std::size_t f = factors.size(); f-- > 0;) {
    for (std::size_t c = factors[f].columns.size(); c-- > 0;) {
      columns.push_back({factors[f].columns[c], f, c, stride, factors[f].size()});
    }
    product_size = stride = checked_product(stride, factors[f].size());
  }
  std::ranges::reverse(columns);
}

std::optional<std::size_t> position_in(const model::cube& cube, const model::hierarchy& of,
                                       const model::catalog& objects) {
  const auto position = cube.position_of(of.dimension_name());
  if (!position && objects.find_dimension(of.dimension_name()) != objects.sandbox_dimension()) {
    throw not_in_cube(of, cube);
  }
  return position;
}

const model::cube& cube_of(const select_statement& statement, const model::catalog& objects) {
  if (const model::cube* found = objects.find_cube(statement.cube)) return *found;
  throw bad_request(in_quotes(statement.cube) + " : cube not found", mdx_error);
}

std::shared_ptr<const cellset> execute(const select_statement& statement,
                                       const std::shared_ptr<const model::catalog>& objects,
                                       const asker& who) {
  const options& settings = objects->settings();
  auto result = std::make_shared<cellset>();
  result->id = new_token();
  result->objects = objects;
  result->cube = &cube_of(statement, *objects);
  model::cube_reader reader(*objects, *result->cube);

  cellset_builder builder(*result, who);

  for (const auto& definition : statement.members) builder.add_calculation(definition);
  const tuple_list where = builder.evaluate_where(statement.slicer);
  std::vector<std::size_t> suppressed;
  for (const auto& source : statement.axes) {
    builder.add_axis(source);
    if (source.non_empty) suppressed.push_back(source.number);
  }
  if (settings.version == product_version::v11) widen_blank_axes(result->axes);
  builder.add_slicer(where);
  if (!suppressed.empty()) remove_empty_tuples(*result, suppressed, reader);

  result->cell_count = 1;
  for (const axis& a : result->axes) {
    limit_cardinality(a);
    result->cell_count = checked_product(result->cell_count, a.cardinality());
  }
  if (settings.max_view_cells != 0 && result->cell_count > settings.max_view_cells) {
    throw bad_request("SystemOutOfMemory");
  }
  return result;
}

std::shared_ptr<const axis> execute_set(const expression& set, std::uint64_t ordinal,
                                        const std::shared_ptr<const model::catalog>& objects,
                                        const asker& who) {
  name_resolver names(*objects, who, nullptr);
  auto result = std::make_shared<axis>(objects, ordinal, evaluate_set(set, names));

  limit_cardinality(*result);
  return result;
}

}  // namespace tm1flow::emulator::mdx
