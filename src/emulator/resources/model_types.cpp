#include <algorithm>

#include "emulator/resources/types.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::collection;
using odata::entity;
using odata::entity_type;
using odata::key;
using odata::value;
using std::string_view;

std::string bracketed(string_view name) {
  std::string result = "[";
  for (const char c : name) result.append(c == ']' ? 2 : 1, c);
  return result += ']';
}

std::string hierarchy_unique_name(const model::hierarchy& h) {
  return bracketed(h.dimension_name()) + '.' + bracketed(h.name());
}

const model::dimension& dimension_of(hierarchy_handle h) {
  return h.objects->dimension_at(h.hierarchy->dimension_name());
}

collection linked(element_handle from, const std::vector<model::element::link>& links) {
  return collection_of(links.size(),
                       [in = from.in, &links](std::uint64_t i) { return element_handle{in, links[i].to}; });
}

/// The first of `items` that `matches`, or null.
template <class Item, class Predicate>
const Item* first_of(const std::vector<Item>& items, Predicate matches) {
  const auto found = std::ranges::find_if(items, matches);
  return found == items.end() ? nullptr : &*found;
}

/// Counted from the top, unlike an element's `Level`.
const entity_type& level_type() {
  using d = odata::describe<std::uint64_t>;
  static const entity_type type{"Level",
                                {d::field("Number", [](std::uint64_t number) { return number; }),
                                 d::field("Name", [](std::uint64_t number) {
                                   return "level" + std::to_string(1000 + number).substr(1);
                                 })}};
  return type;
}

collection levels_of(hierarchy_handle h) {
  const auto& all = h.hierarchy->elements();
  return collection_of(all.empty() ? 0 : std::ranges::max(all, {}, &model::element::level).level + 1,
                       [](std::uint64_t i) { return i; });
}

std::optional<entity> find_edge(hierarchy_handle h, const key& k) {
  const auto* found = first_of(h.hierarchy->source().edges, [&](const model::outline::edge& e) {
    return text::same_name(e.parent, k.named("ParentName")) &&
           text::same_name(e.component, k.named("ComponentName"));
  });
  return entity_if(found, edge_handle{h, found});
}

collection edges_below(element_handle h) {
  std::vector<edge_handle> below;
  for (const model::outline::edge& e : h.in.hierarchy->source().edges) {
    if (e.parent == h.element->name) below.push_back({h.in, &e});
  }
  return collection_from(below, std::identity());
}

}  // namespace

std::string unique_name(const model::hierarchy& in, string_view name) {
  return hierarchy_unique_name(in) + '.' + bracketed(name);
}

odata::named_values attributes_of(const element_handle& source) {
  const model::attribute_reader reader(*source.in.objects, source.in.hierarchy->dimension_name());
  odata::named_values result;
  for (const model::attribute& attribute : reader.attributes()) {
    const model::stored content = reader.shown(*source.element, result.size());
    value& shown = result.emplace_back(attribute.name, value()).second;
    if (content.text != nullptr) {
      shown = *content.text;
    } else if (!content.empty()) {
      shown = source.in.objects->settings().version == product_version::v11 ? value(content.number)
                                                                            : odata::real{content.number};
    }
  }
  return result;
}

const entity_type& cube_type() {
  using d = odata::describe<cube_handle>;
  constexpr auto not_assigned = [](cube_handle) { return std::nullopt; };
  static const entity_type type{
      "Cube",
      {d::field("Name", [](cube_handle h) { return string_view(h.cube->name); }),
       d::field("Rules",
                [](cube_handle h) {
                  const bool hidden =
                      h.objects->settings().hide_rules_from_non_admins && !h.scope->login.is_admin;
                  return hidden || h.cube->rule_text.empty() ? value() : value(h.cube->rule_text);
                })},
      {d::many("Dimensions", dimension_type,
               [](cube_handle h) {
                 return collection_from(h.objects->shown_dimensions(*h.cube),
                                        [h](const model::dimension* shown) {
                                          return dimension_handle{h.objects, shown, h.scope};
                                        });
               }),
       view_navigation(false), view_navigation(true),
       d::one("MeasuresDimension", dimension_type, not_assigned),
       d::one("TimeDimension", dimension_type, not_assigned)}};
  return type;
}

const entity_type& dimension_type() {
  using d = odata::describe<dimension_handle>;
  static const entity_type type{
      "Dimension",
      {d::field("Name", [](dimension_handle h) { return string_view(h.dimension->name()); }),
       d::field("UniqueName", [](dimension_handle h) { return bracketed(h.dimension->name()); })},
      {d::keyed(
           "Hierarchies", hierarchy_type,
           [](dimension_handle h) {
             return collection_of(h.dimension->hierarchies().size(), [h](std::uint64_t i) {
               return hierarchy_handle{h.objects, h.dimension->hierarchies()[i].get(), h.scope};
             });
           },
           [](dimension_handle h, const key& k) {
             return entity::of(hierarchy_handle{h.objects, &h.dimension->at(k.single()), h.scope});
           }),
       d::one("DefaultHierarchy", hierarchy_type, [](dimension_handle h) {
         return entity::of(hierarchy_handle{h.objects, &h.dimension->default_hierarchy(), h.scope});
       })}};
  return type;
}

const entity_type& hierarchy_type() {
  using handle = hierarchy_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "Hierarchy",
      {d::field("Name", [](handle h) { return string_view(h.hierarchy->name()); }),
       d::field("UniqueName", [](handle h) { return hierarchy_unique_name(*h.hierarchy); }),
       d::field("Cardinality", [](handle h) { return h.hierarchy->elements().size(); })},
      {d::one("Dimension", dimension_type,
              [](handle h) { return entity::of(dimension_handle{h.objects, &dimension_of(h), h.scope}); }),
       d::keyed(
           "Elements", element_type,
           [](handle h) {
             return collection_of(h.hierarchy->elements().size(), [h](std::uint64_t i) {
               return element_handle{h, &h.hierarchy->elements()[i]};
             });
           },
           [](handle h, const key& k) {
             return entity::of(element_handle{h, &h.hierarchy->at(k.single())});
           }),
       d::keyed(
           "Edges", edge_type,
           [](handle h) {
             const auto& edges = h.hierarchy->source().edges;
             return collection_of(edges.size(),
                                  [h, &edges](std::uint64_t i) { return edge_handle{h, &edges[i]}; });
           },
           [](handle h, const key& k) { return find_edge(h, k); }),
       d::many("Levels", level_type, [](handle h) { return levels_of(h); }), subset_navigation(false),
       subset_navigation(true),
       d::one("DefaultMember", member_type,
              [](handle h) -> std::optional<entity> {
                if (h.hierarchy->elements().empty()) return std::nullopt;
                return entity::of(member_handle{h, mdx::member_of(h.hierarchy->default_element())});
              }),
       d::keyed(
           "ElementAttributes", attribute_type,
           [](handle h) {
             const auto& all = dimension_of(h).attributes;
             return collection_of(all.size(),
                                  [h, &all](std::uint64_t i) { return attribute_handle{h, &all[i]}; });
           },
           [](handle h, const key& k) {
             const auto* found = first_of(dimension_of(h).attributes, [&](const model::attribute& a) {
               return text::same_name(a.name, k.single());
             });
             return entity_if(found, attribute_handle{h, found});
           })}};
  return type;
}

const entity_type& element_type() {
  using handle = element_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "Element",
      {d::field("Name", [](handle h) { return string_view(h.element->name); }),
       d::field("UniqueName", [](handle h) { return unique_name(*h.in.hierarchy, h.element->name); }),
       d::field("Type",
                [](handle h) { return element_type_names[static_cast<std::size_t>(h.element->type) - 1]; }),
       d::field("Level", [](handle h) { return h.element->level; }),
       d::field("Index", [](handle h) { return h.element->index + 1; }),
       d::complex("Attributes", [](handle h) { return attributes_of(h); })},
      {d::one("Hierarchy", hierarchy_type, [](handle h) { return entity::of(h.in); }),
       d::keyed(
           "Edges", edge_type, [](handle h) { return edges_below(h); },
           [](handle h, const key& k) { return find_edge(h.in, k); }),
       d::many("Parents", element_type, [](handle h) { return linked(h, h.element->parents); }),
       d::many("Components", element_type, [](handle h) { return linked(h, h.element->children); })}};
  return type;
}

const entity_type& edge_type() {
  using d = odata::describe<edge_handle>;
  static const entity_type type{
      "Edge",
      {d::field("ParentName", [](edge_handle h) { return string_view(h.edge->parent); }),
       d::field("ComponentName", [](edge_handle h) { return string_view(h.edge->component); }),
       d::field("Weight", [](edge_handle h) { return h.edge->weight; })}};
  return type;
}

const entity_type& attribute_type() {
  using d = odata::describe<attribute_handle>;
  static const entity_type type{
      "AttributeDefinition",
      {d::field("Name", [](attribute_handle h) { return string_view(h.attribute->name); }),
       d::field("Type", [](attribute_handle h) {
         return attribute_type_names[static_cast<std::size_t>(h.attribute->type)];
       })}};
  return type;
}

}  // namespace tm1flow::emulator::resources
