#include <algorithm>
#include <charconv>

#include "emulator/mdx/cell_cursor.hpp"
#include "emulator/resources/types.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::entity;
using odata::entity_type;
using odata::value;
using state = model::cell::state;
using std::string_view;

struct cell_handle {
  std::uint64_t ordinal;
  model::cell cell;
  // As they are shown, which may be wrong.
  bool rule_derived;
  bool writable;
};
struct tuple_handle {
  const mdx::axis* axis;
  std::uint64_t ordinal;
};

constexpr std::array<odata::enumerator, 3> status_names{{{0, "Null"}, {1, "Data"}, {2, "Error"}}};

value value_of(const model::cell& cell) {
  if (cell.text != nullptr) return *cell.text;
  return cell.status == state::data ? value(cell.number) : value();
}

std::string formatted(const model::cell& cell) {
  if (cell.text != nullptr) return *cell.text;
  if (cell.status == state::error) return "#N/A";
  if (cell.status == state::null) return {};
  char digits[320];
  return {digits, std::to_chars(digits, std::end(digits), cell.number, std::chars_format::fixed, 2).ptr};
}

std::uint32_t update_flags(const cell_handle& cell) {
  constexpr std::uint32_t update_cube_applies = 0x2;
  constexpr std::uint32_t rule_applies = 0x4;
  constexpr std::uint32_t not_writable = 0x10000000;
  return update_cube_applies | (cell.rule_derived ? rule_applies : 0) | (cell.writable ? 0 : not_writable);
}

/// The parent is named only where the element's name alone would not tell two members apart.
std::string member_unique_name(const member_handle& h) {
  const model::element* element = h.member.element;
  if (element == nullptr) return unique_name(*h.in.hierarchy, *h.member.name);
  if (element->parents.size() < 2) return unique_name(*h.in.hierarchy, element->name);
  return unique_name(*h.in.hierarchy, mdx::parent_link(h.member)->to->name + '^' + element->name);
}

odata::named_values member_attributes(const member_handle& h) {
  if (h.member.element == nullptr) return {};
  odata::named_values all = attributes_of({h.in, h.member.element});
  if (h.attributes == nullptr) return all;
  odata::named_values chosen;
  for (const auto& choice : *h.attributes) {
    if (choice.first != h.in.hierarchy) continue;
    const auto found =
        std::ranges::find_if(all, [&](const auto& a) { return text::same_name(a.first, choice.second); });
    if (found != all.end()) chosen.push_back(*found);
  }
  return chosen;
}

const entity_type& tuple_type() {
  using d = odata::describe<tuple_handle>;
  static const entity_type type{"Tuple",
                                {d::field("Ordinal", [](tuple_handle h) { return h.ordinal; })},
                                {d::many("Members", member_type, [](tuple_handle h) {
                                  const mdx::axis* axis = h.axis;
                                  return collection_of(
                                      axis->columns.size(),
                                      [axis, index = axis->product_index(h.ordinal)](std::uint64_t c) {
                                        const mdx::axis::column& column = axis->columns[c];
                                        return member_handle{{axis->objects.get(), column.hierarchy},
                                                             axis->member_at(index, column),
                                                             axis->attributes ? &*axis->attributes : nullptr};
                                      });
                                })}};
  return type;
}

}  // namespace

const entity_type& cell_type() {
  using handle = const cell_handle&;
  using d = odata::describe<cell_handle>;
  static const entity_type type{
      "CellsetCell",
      {d::field("Ordinal", [](handle h) { return h.ordinal; }),
       d::field("Status", [](handle h) { return status_names[static_cast<std::size_t>(h.cell.status)]; }),
       d::field("Value", [](handle h) { return value_of(h.cell); }),
       d::field("FormatString", [](handle h) { return string_view(h.cell.text != nullptr ? "" : "0.00"); }),
       d::field("FormattedValue", [](handle h) { return formatted(h.cell); }),
       d::field("Updateable", [](handle h) { return update_flags(h); }),
       d::field("RuleDerived", [](handle h) { return h.rule_derived; }),
       d::field("Annotated", [](handle) { return false; }),
       d::field("Consolidated", [](handle h) { return h.cell.consolidated; })}};
  return type;
}

odata::collection cells_of(cellset_handle source) {
  const odata::query_options& request = source.scope->options;
  const auto nested = std::ranges::find(request.expand, "Cells", &odata::query_options::name);
  const auto& selected = (nested != request.expand.end() ? *nested : request).select;
  const auto lacks = [&](const char* property) {
    const auto names_it = [&](const odata::property_path& path) {
      return path.front() == property || path.front() == "*";
    };
    return source.scope->is_v11() && source.scope->server->settings.flags_need_company && !selected.empty() &&
           std::ranges::none_of(selected, names_it);
  };
  return {source.cellset->cell_count,
          [cursor = mdx::cell_cursor(*source.cellset), shows_rules = !lacks("Updateable"),
           shows_locks = !lacks("Value")](std::uint64_t i) mutable {
            const model::cell& found = cursor.at(i);
            return entity::make<cell_handle>(i, found, found.rule_derived && shows_rules,
                                             found.writable || !shows_locks);
          }};
}

const entity_type& member_type() {
  using handle = const member_handle&;
  using d = odata::describe<member_handle>;
  static const entity_type type{
      "Member",
      {d::field("Name", [](handle h) { return string_view(*h.member.name); }),
       d::field("UniqueName", [](handle h) { return member_unique_name(h); }),
       d::field("Ordinal",
                [](handle h) { return h.member.element != nullptr ? h.member.element->index : 0; }),
       d::field("Weight",
                [](handle h) {
                  const auto* link = mdx::parent_link(h.member);
                  return link != nullptr ? link->weight : 1.0;
                }),
       d::complex("Attributes", [](handle h) { return member_attributes(h); })},
      {d::one("Hierarchy", hierarchy_type, [](handle h) { return entity::of(h.in); }),
       d::one("Element", element_type,
              [](handle h) { return entity_if(h.member.element, element_handle{h.in, h.member.element}); }),
       d::one("Parent", member_type, [](handle h) -> std::optional<entity> {
         const auto* link = mdx::parent_link(h.member);
         if (link == nullptr) return std::nullopt;
         return entity::of(member_handle{h.in, mdx::member_of(*link->to), h.attributes});
       })}};
  return type;
}

const entity_type& axis_type() {
  using d = odata::describe<axis_handle>;
  static const entity_type type{
      "CellsetAxis",
      {d::field("Ordinal", [](axis_handle h) { return h.axis->ordinal; }),
       d::field("Cardinality", [](axis_handle h) { return h.axis->cardinality(); })},
      {d::many("Hierarchies", hierarchy_type,
               [](axis_handle h) {
                 return collection_of(h.axis->columns.size(), [h](std::uint64_t c) {
                   return hierarchy_handle{h.axis->objects.get(), h.axis->columns[c].hierarchy};
                 });
               }),
       d::many("Tuples", tuple_type, [](axis_handle h) {
         return collection_of(h.axis->cardinality(),
                              [h](std::uint64_t t) { return tuple_handle{h.axis, t}; });
       })}};
  return type;
}

const entity_type& cellset_type() {
  using handle = cellset_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "Cellset",
      {d::field("ID", [](handle h) { return string_view(h.cellset->id); })},
      {d::one("Cube", cube_type,
              [](handle h) {
                return entity::of(cube_handle{h.cellset->objects.get(), h.cellset->cube, h.scope});
              }),
       d::many("Axes", axis_type,
               [](handle h) {
                 return collection_of(h.cellset->axes.size(),
                                      [h](std::uint64_t a) { return axis_handle{&h.cellset->axes[a]}; });
               }),
       d::many("Cells", cell_type, [](handle h) { return cells_of(h); })}};
  return type;
}

}  // namespace tm1flow::emulator::resources
