#include <algorithm>

#include "emulator/common/refusal.hpp"
#include "emulator/resources/operation.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::resources {
namespace {

using model::catalog;
using model::dimension;
using model::outline;

using odata::json;
using items = std::span<const json>;

void add_elements(outline& target, items elements) {
  for (const json& given : elements) {
    given.allow_only({"Name", "Type"});
    target.elements.push_back({given.at("Name").as_string()});
    if (const json* type = given.find("Type")) {
      target.elements.back().type = enum_from<model::element_type>(*type, element_type_names);
    }
  }
}

void add_edges(outline& target, items edges) {
  for (const json& given : edges) {
    given.allow_only({"ParentName", "ComponentName", "Weight"});
    const json* weight = given.find("Weight");
    target.edges.push_back({given.at("ParentName").as_string(), given.at("ComponentName").as_string(),
                            weight != nullptr ? weight->as_number() : 1});
  }
}

void add_attribute(dimension& target, const json& given) {
  given.allow_only({"Name", "Type"});
  target.attributes.push_back({given.at("Name").as_string(),
                               enum_from<model::attribute_type>(given.at("Type"), attribute_type_names)});
}

void put_hierarchy(dimension& target, const std::string& name, const json& given) {
  given.allow_only({"Name", "UniqueName", "Elements", "Edges", "ElementAttributes"});
  outline source{name};
  add_elements(source, given.list("Elements"));
  add_edges(source, given.list("Edges"));
  target.put(std::move(source));
  for (const json& attribute : given.list("ElementAttributes")) {
    // The hierarchies of a dimension share its attributes, so each may list them again.
    const auto is_it = [&](const model::attribute& a) {
      return text::same_name(a.name, attribute.at("Name").as_string());
    };
    if (std::ranges::none_of(target.attributes, is_it)) add_attribute(target, attribute);
  }
}

const dimension& change_dimension(const call& c, const std::string& name,
                                  const std::function<void(dimension&)>& edit) {
  return c.change_as_admin([&](catalog& objects) { objects.change_dimension(name, edit); })
      ->dimension_at(name);
}

hierarchy_handle change_outline(const call& c, hierarchy_handle of,
                                const std::function<void(outline&)>& edit) {
  const std::string& name = of.hierarchy->name();
  const dimension& changed = change_dimension(c, of.hierarchy->dimension_name(), [&](dimension& d) {
    outline source = d.at(name).source();
    edit(source);
    d.put(std::move(source));
  });
  return {c.scope->objects.get(), &changed.at(name)};
}

http::response create_dimension(call& c) {
  const json body = c.body();
  body.allow_only({"Name", "UniqueName", "Attributes", "Hierarchies"});
  const std::string& name = body.at("Name").as_string();
  const catalog* objects = c.change_as_admin([&](catalog& draft) {
    dimension added(name);
    for (const json& given : body.list("Hierarchies")) {
      put_hierarchy(added, given.at("Name").as_string(), given);
    }
    const auto has_its_name = [&](const json& given) {
      return text::same_name(given.at("Name").as_string(), name);
    };
    if (added.hierarchies().size() > 1 && std::ranges::none_of(body.list("Hierarchies"), has_its_name)) {
      added.remove(name);
    }
    draft.add_dimension(std::move(added));
  });
  return c.created("Dimensions", dimension_type, name,
                   dimension_handle{objects, &objects->dimension_at(name)});
}

http::response delete_dimension(call& c) {
  c.change_as_admin(
      [&](catalog& draft) { draft.remove_dimension(c.subject.as<dimension_handle>().dimension->name()); });
  return {};
}

http::response create_hierarchy(call& c) {
  const json body = c.body();
  const std::string& name = body.at("Name").as_string();
  const dimension& changed =
      change_dimension(c, c.subject.as<dimension_handle>().dimension->name(), [&](dimension& d) {
        if (d.find(name) != nullptr) throw already_exists(name, "Hierarchy");
        put_hierarchy(d, name, body);
      });
  return c.created("Hierarchies", hierarchy_type, name,
                   hierarchy_handle{c.scope->objects.get(), &changed.at(name)});
}

http::response replace_hierarchy(call& c) {
  const json body = c.body();
  const model::hierarchy& target = *c.subject.as<hierarchy_handle>().hierarchy;
  change_dimension(c, target.dimension_name(), [&](dimension& d) { put_hierarchy(d, target.name(), body); });
  return {};
}

http::response delete_hierarchy(call& c) {
  const model::hierarchy& target = *c.subject.as<hierarchy_handle>().hierarchy;
  change_dimension(c, target.dimension_name(), [&](dimension& d) { d.remove(target.name()); });
  return {};
}

http::response create_elements(call& c) {
  const json body = c.body();
  const hierarchy_handle changed = change_outline(c, c.subject.as<hierarchy_handle>(), [&](outline& source) {
    add_elements(source, body.one_or_many());
  });
  if (body.what == json::kind::array) return {201};
  const model::element& made = changed.hierarchy->elements().back();
  return c.created("Elements", element_type, made.name, element_handle{changed, &made});
}

http::response remove_attribute(const call& c, const std::string& dimension_name, const std::string& name) {
  change_dimension(c, dimension_name, [&](dimension& d) {
    std::erase_if(d.attributes, [&](const model::attribute& a) { return a.name == name; });
  });
  return {};
}

http::response delete_element(call& c) {
  const auto target = c.subject.as<element_handle>();
  const std::string& name = target.element->name;
  if (const auto owner = model::attributes_owner(target.in.hierarchy->dimension_name())) {
    return remove_attribute(c, *owner, name);
  }
  change_outline(c, target.in, [&](outline& source) {
    std::erase_if(source.elements, [&](const outline::entry& e) { return e.name == name; });
    std::erase_if(source.edges,
                  [&](const outline::edge& e) { return e.parent == name || e.component == name; });
  });
  return {};
}

http::response create_edges(call& c) {
  const json body = c.body();
  change_outline(c, c.subject.as<hierarchy_handle>(),
                 [&](outline& source) { add_edges(source, body.one_or_many()); });
  return {201};
}

http::response delete_edge(call& c) {
  const auto target = c.subject.as<edge_handle>();
  change_outline(c, target.in, [&](outline& source) {
    std::erase_if(source.edges, [&](const outline::edge& e) {
      return e.parent == target.edge->parent && e.component == target.edge->component;
    });
  });
  return {};
}

http::response create_attribute(call& c) {
  const json body = c.body();
  const model::hierarchy& owner = *c.subject.as<hierarchy_handle>().hierarchy;
  const dimension& changed = change_dimension(c, owner.dimension_name(), [&](dimension& d) {
    for (const json& given : body.one_or_many()) add_attribute(d, given);
  });
  if (body.what == json::kind::array) return {201};
  const model::attribute& made = changed.attributes.back();
  return c.created("ElementAttributes", attribute_type, made.name,
                   attribute_handle{{c.scope->objects.get(), &changed.at(owner.name())}, &made});
}

http::response delete_attribute(call& c) {
  const auto target = c.subject.as<attribute_handle>();
  return remove_attribute(c, target.in.hierarchy->dimension_name(), target.attribute->name);
}

std::vector<std::string> bound_dimensions(const json& cube) {
  cube.allow_only({"Name", "Dimensions@odata.bind", "Rules"});
  std::vector<std::string> names;
  for (const json& bind : cube.list("Dimensions@odata.bind")) {
    names.push_back(keys_of_bind(bind, {"Dimensions"}).front());
  }
  return names;
}

void apply_rules(catalog& draft, const std::string& cube_name, const json& cube) {
  if (const json* rules = cube.find("Rules")) {
    draft.set_rules(cube_name, rules->what == json::kind::null ? "" : rules->as_string());
  }
}

http::response create_cube(call& c) {
  const json body = c.body();
  const std::string& name = body.at("Name").as_string();
  const catalog* objects = c.change_as_admin([&](catalog& draft) {
    draft.add_cube(name, bound_dimensions(body));
    apply_rules(draft, name, body);
  });
  return c.created("Cubes", cube_type, name, cube_handle{objects, &objects->cube_at(name), c.scope.get()});
}

http::response change_cube(call& c) {
  const json body = c.body();
  const model::cube& target = *c.subject.as<cube_handle>().cube;
  const std::vector<std::string> dimensions = bound_dimensions(body);
  if (!dimensions.empty() && !std::ranges::equal(dimensions, target.dimensions, text::same_name)) {
    throw bad_request("The dimensions of a cube can not be changed.");
  }
  c.change_as_admin([&](catalog& draft) { apply_rules(draft, target.name, body); });
  return {};
}

http::response delete_cube(call& c) {
  c.change_as_admin([&](catalog& draft) { draft.remove_cube(c.subject.as<cube_handle>().cube->name); });
  return {};
}

constexpr operation operations[] = {{"POST", root_type, "Dimensions", create_dimension},
                                    {"DELETE", dimension_type, "", delete_dimension},
                                    {"POST", dimension_type, "Hierarchies", create_hierarchy},
                                    {"PATCH", hierarchy_type, "", replace_hierarchy},
                                    {"DELETE", hierarchy_type, "", delete_hierarchy},
                                    {"POST", hierarchy_type, "Elements", create_elements},
                                    {"DELETE", element_type, "", delete_element},
                                    {"POST", hierarchy_type, "Edges", create_edges},
                                    {"DELETE", edge_type, "", delete_edge},
                                    {"POST", hierarchy_type, "ElementAttributes", create_attribute},
                                    {"DELETE", attribute_type, "", delete_attribute},
                                    {"POST", root_type, "Cubes", create_cube},
                                    {"PATCH", cube_type, "", change_cube},
                                    {"DELETE", cube_type, "", delete_cube}};

}  // namespace

std::span<const operation> model_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
