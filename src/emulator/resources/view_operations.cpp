#include <algorithm>
#include <utility>

#include "emulator/mdx/sets.hpp"
#include "emulator/resources/operation.hpp"

namespace tm1flow::emulator::resources {
namespace {

using model::catalog;
using odata::json;

/// Only an admin changes public objects.
const catalog* change_owned(const call& c, const std::string& owner, const call::edit& edit) {
  return owner.empty() ? c.change_as_admin(edit) : c.change(edit);
}

std::string bound_element(const catalog& objects, const json& bind, const model::subset& of) {
  const auto keys = keys_of_bind(bind, {"Dimensions", "Hierarchies", "Elements"});
  if (!text::same_name(keys[0], of.dimension)) {
    throw bad_request("Expected an element of dimension " + in_quotes(of.dimension) + ".");
  }
  return objects.dimension_at(of.dimension).at(of.hierarchy).at(keys[2]).name;
}

/// Elements are added to those that the subset has. Bad MDX is accepted, and fails when the subset is used.
void read_subset(const call& c, const json& given, model::subset& into) {
  given.allow_only({"Name", "Alias", "Expression", "Hierarchy@odata.bind", "Elements@odata.bind"});
  if (!into.name.empty()) refuse_renaming(given, into.name);
  given.read("Alias", into.alias);
  if (const json* expression = given.find("Expression"); expression != nullptr && !expression->text.empty()) {
    into.expression = expression->as_string();
    into.elements.clear();
  }
  for (const json& bind : given.list("Elements@odata.bind")) {
    into.elements.push_back(bound_element(*c.scope->objects, bind, into));
    into.expression.reset();
  }
}

subset_handle put_subset(const call& c, const model::subset& subset, bool is_new) {
  model::check_object_name(subset.name);
  const std::string scope = model::subset_scope(subset.hierarchy, subset.owner);
  const catalog* objects = change_owned(c, subset.owner, [&](catalog& draft) {
    draft.change_subsets(subset.dimension, [&](auto& subsets) {
      if (is_new && subsets.find(subset.name, scope) != nullptr) throw already_exists(subset.name, "Subset");
      subsets.put(subset.name, subset, scope);
    });
  });
  const model::dimension& owner = objects->dimension_at(subset.dimension);
  return {{objects, &owner.at(subset.hierarchy), c.scope.get()}, owner.subsets.find(subset.name, scope)};
}

template <bool Private>
http::response create_subset(call& c) {
  const json body = c.body();
  const model::hierarchy& in = *c.subject.as<hierarchy_handle>().hierarchy;
  model::subset made{body.at("Name").as_string(), in.dimension_name(), in.name(),
                     Private ? c.caller.login.user : ""};
  read_subset(c, body, made);
  return c.created(Private ? "PrivateSubsets" : "Subsets", subset_type, made.name, put_subset(c, made, true));
}

http::response change_subset(const call& c, const std::function<void(model::subset&)>& edit) {
  const model::subset& target = *c.subject.as<subset_handle>().subset;
  const std::string scope = model::subset_scope(target.hierarchy, target.owner);
  change_owned(c, target.owner, [&](catalog& draft) {
    draft.change_subsets(target.dimension, [&](auto& subsets) {
      model::subset changed = latest(subsets, target.name, scope);
      edit(changed);
      subsets.put(target.name, changed, scope);
    });
  });
  return {};
}

http::response patch_subset(call& c) {
  return change_subset(c, [&](model::subset& s) { read_subset(c, c.body(), s); });
}

/// `PUT` with references replaces the elements, and `DELETE` removes them all.
http::response replace_elements(call& c) {
  const json body = c.body();
  return change_subset(c, [&](model::subset& s) {
    s.expression.reset();
    s.elements.clear();
    if (c.request.method == "DELETE") return;
    for (const json& reference : body.as_array()) {
      s.elements.push_back(bound_element(*c.scope->objects, reference.at("@odata.id"), s));
    }
  });
}

http::response save_subset_as(call& c) {
  const json body = c.body();
  body.allow_only({"Name", "MakePrivate", "MakeStatic"});
  model::subset copy = *c.subject.as<subset_handle>().subset;
  bool is_private = false;
  bool is_static = false;
  body.read("Name", copy.name);
  body.read("MakePrivate", is_private);
  body.read("MakeStatic", is_static);
  copy.owner = is_private ? c.caller.login.user : "";
  if (is_static && copy.expression) {
    mdx::name_resolver names(*c.scope->objects, c.scope->asker(), nullptr);
    for (const mdx::member& m : mdx::evaluate_subset(copy, names).members) {
      copy.elements.push_back(m.element->name);
    }
    copy.expression.reset();
  }
  return c.created(is_private ? "PrivateSubsets" : "Subsets", subset_type, copy.name,
                   put_subset(c, copy, false));
}

bool uses(const model::view& view, const model::subset& subset) {
  const auto is_it = [&](const model::view::selection& s) {
    return s.subset.name == subset.name && s.subset.dimension == subset.dimension &&
           s.subset.hierarchy == subset.hierarchy && s.subset.owner == subset.owner;
  };
  return std::ranges::any_of(view.columns, is_it) || std::ranges::any_of(view.rows, is_it) ||
         std::ranges::any_of(view.titles, is_it);
}

http::response delete_subset(call& c) {
  const model::subset& target = *c.subject.as<subset_handle>().subset;
  change_owned(c, target.owner, [&](catalog& draft) {
    for (const model::cube* cube : draft.cubes().list()) {
      for (const model::view* view : cube->views.list(target.owner)) {
        if (uses(*view, target)) {
          throw bad_request("Subset " + in_quotes(target.name) + " is used by view " + in_quotes(view->name) +
                            ".");
        }
      }
    }
    draft.change_subsets(target.dimension, [&](auto& subsets) {
      subsets.erase(target.name, model::subset_scope(target.hierarchy, target.owner));
    });
  });
  return {};
}

model::view::selection selection_from(const call& c, const model::cube& cube, const json& given) {
  given.allow_only({"Subset", "Subset@odata.bind", "Selected@odata.bind"});
  const json* named = given.find("Subset@odata.bind");
  const auto keys = named != nullptr ? keys_of_bind(*named, {"Dimensions", "Hierarchies", "Subsets"})
                                     : keys_of_bind(given.at("Subset").at("Hierarchy@odata.bind"),
                                                    {"Dimensions", "Hierarchies"});
  const catalog& objects = *c.scope->objects;
  const model::hierarchy& in = objects.dimension_at(keys[0]).at(keys[1]);
  mdx::position_in(cube, in, objects);
  model::view::selection result{{"", in.dimension_name(), in.name()}};
  if (named == nullptr) {
    read_subset(c, given.at("Subset"), result.subset);
  } else if (const auto* found =
                 objects.dimension_at(keys[0]).subsets.find(keys[2], model::subset_scope(in.name(), ""))) {
    result.subset.name = found->name;
  } else {
    throw not_found(keys[2], "Subset");
  }
  if (const json* selected = given.find("Selected@odata.bind")) {
    result.selected = bound_element(objects, *selected, result.subset);
  }
  return result;
}

/// Bad MDX is accepted, and fails when the view is used.
void read_view(const call& c, const model::cube& cube, const json& given, model::view& into) {
  refuse_renaming(given, into.name);
  if (into.mdx) {
    given.allow_only({"Name", "MDX"});
    return given.read("MDX", *into.mdx);
  }
  given.allow_only(
      {"Name", "Columns", "Rows", "Titles", "SuppressEmptyColumns", "SuppressEmptyRows", "FormatString"});
  for (const auto& [name, axis] : {std::pair{"Columns", &into.columns}, std::pair{"Rows", &into.rows},
                                   std::pair{"Titles", &into.titles}}) {
    if (given.find(name) != nullptr) axis->clear();
    for (const json& selection : given.list(name)) {
      if (axis == &into.titles) selection.at("Selected@odata.bind");
      axis->push_back(selection_from(c, cube, selection));
    }
  }
  given.read("SuppressEmptyColumns", into.suppress_empty_columns);
  given.read("SuppressEmptyRows", into.suppress_empty_rows);
  given.read("FormatString", into.format);
}

template <bool Private>
http::response create_view(call& c) {
  const json body = c.body();
  const model::cube& cube = *c.subject.as<cube_handle>().cube;
  model::view made{body.at("Name").as_string(), Private ? c.caller.login.user : ""};
  model::check_object_name(made.name);
  const std::string& type = body.at("@odata.type").as_string();
  if (type.ends_with("ibm.tm1.api.v1.MDXView")) {
    made.mdx = body.at("MDX").as_string();
  } else if (!type.ends_with("ibm.tm1.api.v1.NativeView")) {
    throw bad_request(in_quotes(type) + " is not a type of view.");
  }
  read_view(c, cube, body, made);
  const catalog* objects = change_owned(c, made.owner, [&](catalog& draft) {
    draft.change_cube(cube.name, [&](model::cube& target) {
      if (target.views.find(made.name, made.owner) != nullptr) throw already_exists(made.name, "View");
      target.views.put(made.name, made, made.owner);
    });
  });
  const model::cube& changed = objects->cube_at(cube.name);
  return c.created(
      Private ? "PrivateViews" : "Views", view_type, made.name,
      view_handle{{objects, &changed, c.scope.get()}, changed.views.find(made.name, made.owner)});
}

http::response change_views(const call& c, const std::function<void(model::cube&)>& edit) {
  const auto target = c.subject.as<view_handle>();
  change_owned(c, target.view->owner, [&](catalog& draft) { draft.change_cube(target.in.cube->name, edit); });
  return {};
}

http::response patch_view(call& c) {
  const auto target = c.subject.as<view_handle>();
  return change_views(c, [&](model::cube& cube) {
    model::view changed = latest(cube.views, target.view->name, target.view->owner);
    read_view(c, cube, c.body(), changed);
    cube.views.put(changed.name, changed, changed.owner);
  });
}

http::response delete_view(call& c) {
  const model::view& target = *c.subject.as<view_handle>().view;
  return change_views(c, [&](model::cube& cube) { cube.views.erase(target.name, target.owner); });
}

constexpr operation operations[] = {{"POST", hierarchy_type, "Subsets", create_subset<false>},
                                    {"POST", hierarchy_type, "PrivateSubsets", create_subset<true>},
                                    {"PATCH", subset_type, "", patch_subset},
                                    {"PUT", subset_type, "Elements/$ref", replace_elements},
                                    {"DELETE", subset_type, "Elements/$ref", replace_elements},
                                    {"POST", subset_type, "tm1.SaveAs", save_subset_as},
                                    {"DELETE", subset_type, "", delete_subset},
                                    {"POST", cube_type, "Views", create_view<false>},
                                    {"POST", cube_type, "PrivateViews", create_view<true>},
                                    {"PATCH", view_type, "", patch_view},
                                    {"DELETE", view_type, "", delete_view}};

}  // namespace

std::span<const operation> view_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
