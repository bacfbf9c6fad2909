
#include "emulator/mdx/sets.hpp"
#include "emulator/mdx/views.hpp"
#include "emulator/resources/types.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::collection;
using odata::entity;
using odata::entity_type;
using odata::key;
using odata::value;
using std::string_view;
using selection = model::view::selection;

struct selection_handle {
  cube_handle in;
  const resources::selection* selection;
};

template <bool Private>
std::string owner_for(const scope* asking) {
  // No user has this name.
  if (Private && asking == nullptr) return ":";
  return Private ? asking->login.user : "";
}

template <bool Private>
odata::navigation subsets() {
  constexpr auto list = [](hierarchy_handle h) {
    const auto& all = h.objects->dimension_at(h.hierarchy->dimension_name()).subsets;
    return collection_from(all.list(model::subset_scope(h.hierarchy->name(), owner_for<Private>(h.scope))),
                           [h](const model::subset* s) { return subset_handle{h, s}; });
  };
  return odata::describe<hierarchy_handle>::keyed(
      Private ? "PrivateSubsets" : "Subsets", subset_type, list, [](hierarchy_handle h, const key& k) {
        const auto& all = h.objects->dimension_at(h.hierarchy->dimension_name()).subsets;
        const model::subset* found =
            all.find(k.single(), model::subset_scope(h.hierarchy->name(), owner_for<Private>(h.scope)));
        return entity_if(found, subset_handle{h, found});
      });
}

template <bool Private>
odata::navigation views() {
  constexpr auto list = [](cube_handle h) {
    return collection_from(h.cube->views.list(owner_for<Private>(h.scope)),
                           [h](const model::view* v) { return view_handle{h, v}; });
  };
  return odata::describe<cube_handle>::keyed(
      Private ? "PrivateViews" : "Views", view_type, list, [](cube_handle h, const key& k) {
        const model::view* found = h.cube->views.find(k.single(), owner_for<Private>(h.scope));
        return entity_if(found, view_handle{h, found});
      });
}

collection elements_of(subset_handle h) {
  mdx::name_resolver names(*h.in.objects, {h.subset->owner, unknown_member::ignored}, nullptr);
  try {
    return collection_from(mdx::evaluate_subset(*h.subset, names).members,
                           [h](const mdx::member& m) { return element_handle{h.in, m.element}; });
  } catch (const refusal& cause) {
    // A subset whose expression is wrong can still be read with `$expand`, and so repaired.
    if (cause.code != mdx_error || h.in.scope == nullptr || h.in.scope->options.expand.empty()) throw;
    return {};
  }
}

hierarchy_handle hierarchy_of(selection_handle h) {
  const model::subset& subset = h.selection->subset;
  return {h.in.objects, &h.in.objects->dimension_at(subset.dimension).at(subset.hierarchy), h.in.scope};
}

const entity_type& selection_type() {
  using handle = selection_handle;
  using d = odata::describe<handle>;
  static const entity_type type{"ViewAxisSelection",
                                {},
                                {d::one("Subset", subset_type,
                                        [](handle h) {
                                          return entity::of(subset_handle{
                                              hierarchy_of(h), &mdx::subset_of(*h.selection, *h.in.objects)});
                                        }),
                                 d::one("Selected", element_type, [](handle h) {
                                   const model::element* found =
                                       hierarchy_of(h).hierarchy->find(h.selection->selected);
                                   return entity_if(found, element_handle{hierarchy_of(h), found});
                                 })}};
  return type;
}

using d = odata::describe<view_handle>;

template <std::vector<selection> model::view::* Axis>
odata::navigation selections(string_view name) {
  return odata::inlined(d::many(name, selection_type, [](view_handle h) {
    return collection_of((h.view->*Axis).size(),
                         [h](std::uint64_t i) { return selection_handle{h.in, &(h.view->*Axis)[i]}; });
  }));
}

odata::property view_name() {
  return d::field("Name", [](view_handle h) { return string_view(h.view->name); });
}

odata::navigation cube_of_view() {
  return d::one("Cube", cube_type, [](view_handle h) { return entity::of(h.in); });
}

const entity_type& native_view_type() {
  static const entity_type type{
      "NativeView",
      {d::field("@odata.type", [](view_handle) { return string_view("#ibm.tm1.api.v1.NativeView"); }),
       view_name(),
       d::field("SuppressEmptyColumns", [](view_handle h) { return h.view->suppress_empty_columns; }),
       d::field("SuppressEmptyRows", [](view_handle h) { return h.view->suppress_empty_rows; }),
       d::field("FormatString", [](view_handle h) { return string_view(h.view->format); })},
      {selections<&model::view::columns>("Columns"), selections<&model::view::rows>("Rows"),
       selections<&model::view::titles>("Titles"), cube_of_view()}};
  return type;
}

const entity_type& mdx_view_type() {
  static const entity_type type{
      "MDXView",
      {d::field("@odata.type", [](view_handle) { return string_view("#ibm.tm1.api.v1.MDXView"); }),
       view_name(), d::field("MDX", [](view_handle h) { return string_view(*h.view->mdx); })},
      {cube_of_view()}};
  return type;
}

}  // namespace

odata::navigation subset_navigation(bool is_private) {
  return is_private ? subsets<true>() : subsets<false>();
}

odata::navigation view_navigation(bool is_private) {
  return is_private ? views<true>() : views<false>();
}

const entity_type& view_type() {
  static const entity_type type{
      "View", {view_name()}, {}, {native_view_type, mdx_view_type}, [](const entity& e) -> std::size_t {
        return e.as<view_handle>().view->mdx ? 1 : 0;
      }};
  return type;
}

const entity_type& subset_type() {
  using handle = subset_handle;
  using s = odata::describe<handle>;
  static const entity_type type{
      "Subset",
      {s::field("Name", [](handle h) { return string_view(h.subset->name); }),
       s::field("UniqueName", [](handle h) { return unique_name(*h.in.hierarchy, h.subset->name); }),
       s::field("Expression",
                [](handle h) { return h.subset->expression ? value(*h.subset->expression) : value(); }),
       s::field("Alias", [](handle h) { return string_view(h.subset->alias); })},
      {s::one("Hierarchy", hierarchy_type, [](handle h) { return entity::of(h.in); }),
       s::many("Elements", element_type, [](handle h) { return elements_of(h); })}};
  return type;
}

}  // namespace tm1flow::emulator::resources
