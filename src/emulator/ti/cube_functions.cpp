#include <array>
#include <cmath>

#include "emulator/common/refusal.hpp"
#include "emulator/mdx/cleared_cells.hpp"
#include "emulator/mdx/views.hpp"
#include "emulator/ti/functions.hpp"
#include "emulator/ti/machine.hpp"
#include "emulator/ti/sources.hpp"

namespace tm1flow::emulator::ti {
namespace {

using args = const call&;
using open_cube = cube_access::cube;

double flag(bool holds) {
  return holds ? 1 : 0;
}

const model::catalog& objects_of(args c) {
  return c.state.host.changes.objects();
}

[[noreturn]] void invalid_key(const cube_access::elements& in, std::string_view name) {
  throw minor_error("Invalid key: Dimension Name: \"" + in.dimension().name() + "\", Element Name (Key): \"" +
                    std::string(name) + '"');
}

/// Points the cube that argument `first` names at the elements that follow. Gives the position of an unknown
/// one.
std::optional<std::size_t> try_locate(args c, std::size_t first, open_cube*& cube) {
  cube = &c.state.cubes.cube_at(c.text(first));
  const std::size_t rank = cube->dimensions.size();
  if (c.size() != first + 1 + rank) {
    throw bad_request("Cube " + in_quotes(c.text(first)) + " has " + std::to_string(rank) + " dimensions");
  }
  // An argument may itself read this cube.
  std::vector<model::coordinate> point = std::move(cube->point);
  point.clear();
  for (std::size_t d = 0; d < rank; ++d) {
    point.push_back({cube->dimensions[d]->find(c.text(first + 1 + d)), d});
    if (point.back().element == nullptr) return d;
  }
  cube->point = std::move(point);
  return std::nullopt;
}

open_cube& locate(args c, std::size_t first) {
  open_cube* cube = nullptr;
  if (const auto unknown = try_locate(c, first, cube)) {
    invalid_key(*cube->dimensions[*unknown], c.text(first + 1 + *unknown));
  }
  return *cube;
}

double write(args c, open_cube& cube, const model::stored& content) {
  ++(c.state.in_record ? c.state.effort.cells_written_by_record : c.state.effort.cells_written_by_statement);
  if (!std::isfinite(content.number)) throw minor_error("The value is undefined");
  try {
    cube.writer->write(cube.point, content);
  } catch (const refusal& cause) {
    throw minor_error(cause.what());
  }
  if (content.text != nullptr && cube.writer->target().holds_attributes) {
    cube.dimensions.front()->forget_aliases();
  }
  return 0;
}

/// Writes the first argument, to the cell that `find` gives.
template <open_cube& (*Find)(args, std::size_t)>
double put(args c) {
  if (!c.source.operands.front().is_text) {
    const double number = c.number(0);
    return write(c, Find(c, 1), {number});
  }
  const std::string text(c.text(0));
  return write(c, Find(c, 1), {0, &text});
}

template <open_cube& (*Find)(args, std::size_t)>
double get(args c) {
  const open_cube& cube = Find(c, 0);
  const model::cell found = cube.writer->read(cube.point);
  if (found.status == model::cell::state::error) throw minor_error("The cell's value is undefined");
  if (found.text == nullptr && c.source.is_text) throw minor_error("Cell type is real");
  if (found.text != nullptr && !c.source.is_text) throw minor_error("Cell type is string");
  return found.text != nullptr ? c.give(*found.text) : found.number;
}

double increment(args c) {
  const double added = c.number(0);
  open_cube& cube = locate(c, 1);
  const bool is_stored = cube.writer->place(cube.point).obstacle == nullptr;
  return write(c, cube, {added + (is_stored ? cube.writer->read(cube.point).number : 0)});
}

double is_updateable(args c) {
  open_cube* cube = nullptr;
  return flag(!try_locate(c, 0, cube) && cube->writer->place(cube->point).obstacle == nullptr);
}

/// For the arguments: dimension, perhaps hierarchy, element, attribute.
open_cube& locate_attribute(args c, std::size_t first) {
  const std::size_t last = c.size() - 1;
  const std::string& dimension = c.state.cubes.dimension_at(c.text(first)).dimension().name();
  open_cube& cube = c.state.cubes.cube_at(model::attribute_cube_name(dimension));
  const model::element* element =
      cube.dimensions[0]->find(last - first == 3 ? c.text(first + 1) : "", c.text(last - 1));
  if (element == nullptr) invalid_key(*cube.dimensions[0], c.text(last - 1));
  const model::element* attribute = cube.dimensions[1]->find(c.text(last));
  if (attribute == nullptr) invalid_key(*cube.dimensions[1], c.text(last));
  cube.point = {{element, 0}, {attribute, 1}};
  return cube;
}

/// For the arguments: dimension, perhaps hierarchy, element. Null if there is no such element.
const model::element* element_of(args c) {
  return c.state.cubes.dimension_at(c.text(0)).find(c.size() == 3 ? c.text(1) : "", c.text(c.size() - 1));
}

double element_type(args c) {
  const model::element* found = element_of(c);
  if (found == nullptr) return c.give("");
  const auto owner = model::attributes_owner(c.state.cubes.dimension_at(c.text(0)).dimension().name());
  if (!owner) return c.give(std::array{"N", "S", "C"}[static_cast<std::size_t>(found->type) - 1]);
  const auto& attributes = c.state.cubes.dimension_at(*owner).dimension().attributes;
  const auto listed = std::ranges::find(attributes, found->name, &model::attribute::name);
  return c.give(
      listed == attributes.end() ? "" : std::array{"AN", "AS", "AA"}[static_cast<std::size_t>(listed->type)]);
}

double element_index(args c) {
  const model::element* found = element_of(c);
  return found != nullptr ? found->index + 1 : 0;
}

double principal_name(args c) {
  const model::element* found = element_of(c);
  return c.give(found != nullptr ? found->name : c.text(1));
}

const std::vector<model::element>& elements_of(args c) {
  return c.state.cubes.dimension_at(c.text(0)).dimension().default_hierarchy().elements();
}

double element_name(args c) {
  const std::size_t index = c.count(1) - 1;
  return c.give(index < elements_of(c).size() ? elements_of(c)[index].name : "");
}

double clear_cube(args c) {
  c.state.host.changes.open(c.text(0), {}).clear();
  return 0;
}

double zero_out(args c) {
  const auto objects = c.state.host.changes.snapshot(c.state.cubes.sandbox());
  const model::cube& cube = objects->cube_at(c.text(0));
  model::cube_writer& writer = *c.state.cubes.cube_at(cube.name).writer;
  mdx::visit_cleared_cells(mdx::extract_statement(view_at(cube, c.text(1)), cube, *objects), *objects,
                           asker_for(c.state.host), [&](model::address at, bool is_text) {
                             writer.erase(at, is_text);
                             ++c.state.effort.cells_read;
                           });
  return 0;
}

/// Changes the views of the cube that the first argument names.
double change_views(args c, bool temporary, const std::function<void(model::cube&)>& edit) {
  c.state.host.changes.change(
      [name = std::string(c.text(0)), edit](model::catalog& objects) { objects.change_cube(name, edit); },
      temporary);
  return 0;
}

double create_view(args c) {
  const model::view made{.name = std::string(c.text(1)), .mdx = std::string(c.text(2))};
  model::check_object_name(made.name);
  return change_views(c, c.size() == 4 && c.number(3) == 1, [made](model::cube& cube) {
    if (cube.views.find(made.name) != nullptr) throw already_exists(made.name, "View");
    cube.views.put(made.name, made);
  });
}

double destroy_view(args c) {
  return change_views(c, false,
                      [name = std::string(c.text(1))](model::cube& cube) { cube.views.erase(name); });
}

/// The flag lasts as long as the process.
template <bool model::extract_flags::* Flag>
double set_extract_flag(args c) {
  return change_views(c, true, [&](model::cube& cube) {
    model::view changed = view_at(cube, c.text(1));
    changed.extract.*Flag = c.number(2) != 0;
    cube.views.put(changed.name, changed);
  });
}

double activate_sandbox(args c) {
  c.state.cubes.activate_sandbox(std::string(c.text(0)));
  return 0;
}

double use_active_sandbox(args c) {
  c.state.cubes.use_active_sandbox(c.size() == 0 || c.number(0) != 0);
  return 0;
}

using flags = model::extract_flags;

constexpr builtin functions[] = {
    {"cellputn", "n:nsss*", put<locate>},
    {"cellputs", "n:ssss*", put<locate>},
    {"cellincrementn", "n:nsss*", increment},
    {"cellisupdateable", "n:sss*", is_updateable},
    {"cellgetn", "n:sss*", get<locate>},
    {"cellgets", "s:sss*", get<locate>},
    {"attrn", "n:sss", get<locate_attribute>},
    {"attrputn", "n:nsss", put<locate_attribute>},
    {"attrputs", "n:ssss", put<locate_attribute>},
    {"attrs", "s:sss", get<locate_attribute>},
    {"cubecleardata", "n:s", clear_cube},
    {"cubeexists", "n:s", [](args c) { return flag(objects_of(c).find_cube(c.text(0)) != nullptr); }},
    {"dimensionelementprincipalname", "s:ss", principal_name},
    {"dimensionexists", "n:s",
     [](args c) { return flag(objects_of(c).find_dimension(c.text(0)) != nullptr); }},
    {"dimix", "n:ss", element_index},
    {"dimnm", "s:sn", element_name},
    {"dimsiz", "n:s", [](args c) { return static_cast<double>(elements_of(c).size()); }},
    {"dtype", "s:ss", element_type},
    {"elementattrn", "n:ssss", get<locate_attribute>},
    {"elementattrputn", "n:nssss", put<locate_attribute>},
    {"elementattrputs", "n:sssss", put<locate_attribute>},
    {"elementattrs", "s:ssss", get<locate_attribute>},
    {"elementindex", "n:sss", element_index},
    {"elementtype", "s:sss", element_type},
    {"isundefinedcellvalue", "n:n?s", [](args c) { return flag(c.number(0) == undefined_value); }},
    {"serveractivesandboxget", "s:", [](args c) { return c.give(c.state.host.active_sandbox); }},
    {"serveractivesandboxset", "n:s", activate_sandbox},
    {"setuseactivesandboxproperty", "n:?n", use_active_sandbox},
    {"viewcreatebymdx", "n:sss?n", create_view},
    {"viewdestroy", "n:ss", destroy_view},
    {"viewexists", "n:ss",
     [](args c) { return flag(objects_of(c).cube_at(c.text(0)).views.find(c.text(1)) != nullptr); }},
    {"viewextractskipcalcsset", "n:ssn", set_extract_flag<&flags::skip_consolidated>},
    {"viewextractskipconsolidatedstringsset", "n:ssn", set_extract_flag<&flags::skip_consolidated_text>},
    {"viewextractskiprulevaluesset", "n:ssn", set_extract_flag<&flags::skip_rule_values>},
    {"viewextractskipzeroesset", "n:ssn", set_extract_flag<&flags::skip_zeros>},
    {"viewzeroout", "n:ss", zero_out}};

}  // namespace

std::span<const builtin> cube_functions() {
  return functions;
}

}  // namespace tm1flow::emulator::ti
