#include "emulator/mdx/cleared_cells.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "emulator/common/refusal.hpp"
#include "emulator/mdx/sets.hpp"

namespace tm1flow::emulator::mdx {
namespace {

using model::slot;
using slot_list = std::vector<slot>;

class cleared_area {
 public:
  cleared_area(const model::catalog& objects, const model::cube& cube)
      : objects_(objects), cube_(cube), slots_(cube.dimensions.size()) {}

  void narrow(const tuple_set& set, bool non_empty) {
    const options& settings = objects_.settings();
    reaches_consolidations_ = cube_.holds_attributes || !non_empty || !settings.suppress_consolidated_text;
    has_blank_set_ |= set.empty();
    for (const tuple_list& factor : set) {
      if (factor.members.empty() && settings.zero_out_widens_empty_sets) {
        for (const model::hierarchy* column : factor.columns) {
          restrict_to(*column, every_slot(column->dimension_name()));
        }
      } else {
        narrow(factor);
      }
    }
  }

  void visit(const std::function<void(model::address, bool)>& receive) {
    if (has_blank_set_ && !objects_.settings().zero_out_widens_empty_sets) return;
    std::vector<std::span<const slot>> within;
    for (const std::string& name : cube_.dimensions) {
      std::optional<slot_list>& slots = slots_[within.size()];
      if (!slots) {
        slots = has_blank_set_
                    ? every_slot(name)
                    : slots_of(member_of(objects_.dimension_at(name).default_hierarchy().default_element()));
        std::ranges::sort(*slots);
      }
      within.emplace_back(*slots);
    }
    slot_list at(within.size());
    cube_.cells.visit(within, [&](std::span<const std::uint32_t> positions, const model::stored& content) {
      for (std::size_t d = 0; d < at.size(); ++d) at[d] = within[d][positions[d]];
      if (std::ranges::all_of(tuple_lists_, [&](const listed_tuples& list) { return list.contains(at); })) {
        receive(at, content.text != nullptr);
      }
    });
  }

 private:
  /// A set of tuples, which is no cross product.
  struct listed_tuples {
    std::vector<std::size_t> positions;
    std::set<slot_list> tuples;

    bool contains(const slot_list& at) const {
      slot_list tuple;
      for (const std::size_t d : positions) tuple.push_back(at[d]);
      return tuples.contains(tuple);
    }
  };

  slot_list every_slot(const std::string& dimension) const {
    slot_list result(objects_.dimension_at(dimension).slot_count());
    std::iota(result.begin(), result.end(), 0);
    return result;
  }

  slot_list slots_of(const member& m) const {
    if (m.element == nullptr) return {};
    const bool opens = objects_.settings().zero_out_below_consolidations && !m.element->is_leaf();
    slot_list result = opens ? model::leaves_of(*m.element).slots : slot_list();
    if (m.element->is_leaf() || reaches_consolidations_) result.push_back(m.element->slot);
    return result;
  }

  /// Nothing for `Sandboxes`.
  std::optional<std::size_t> restrict_to(const model::hierarchy& in, slot_list allowed) {
    const auto position = position_in(cube_, in, objects_);
    if (!position) return std::nullopt;
    std::ranges::sort(allowed);
    allowed.erase(std::ranges::unique(allowed).begin(), allowed.end());
    if (const auto& before = slots_[*position]) {
      std::erase_if(allowed, [&](slot s) { return !std::ranges::binary_search(*before, s); });
    }
    slots_[*position] = std::move(allowed);
    return position;
  }

  void narrow(const tuple_list& factor) {
    listed_tuples listed;
    std::vector<std::size_t> columns;
    for (std::size_t c = 0; c < factor.columns.size(); ++c) {
      slot_list allowed;
      for (std::size_t t = 0; t < factor.size(); ++t) {
        std::ranges::copy(slots_of(factor.tuple(t)[c]), std::back_inserter(allowed));
      }
      if (const auto position = restrict_to(*factor.columns[c], std::move(allowed))) {
        listed.positions.push_back(*position);
        columns.push_back(c);
      }
    }
    if (columns.size() < 2) return;
    slot_list start;
    for (std::size_t t = 0; t < factor.size(); ++t) list(listed.tuples, factor.tuple(t), columns, start);
    tuple_lists_.push_back(std::move(listed));
  }

  void list(std::set<slot_list>& into, std::span<const member> tuple, std::span<const std::size_t> columns,
            slot_list& start) const {
    if (columns.empty()) return static_cast<void>(into.insert(start));
    for (const slot next : slots_of(tuple[columns.front()])) {
      start.push_back(next);
      list(into, tuple, columns.subspan(1), start);
      start.pop_back();
    }
  }

  const model::catalog& objects_;
  const model::cube& cube_;
  /// Nothing for a dimension that no set has named.
  std::vector<std::optional<slot_list>> slots_;
  std::vector<listed_tuples> tuple_lists_;
  /// `{}` does not say which dimension it is about.
  bool has_blank_set_ = false;
  bool reaches_consolidations_ = true;
};

}  // namespace

void visit_cleared_cells(const select_statement& statement, const model::catalog& objects, const asker& who,
                         const std::function<void(model::address, bool is_text)>& receive) {
  if (!statement.members.empty()) throw not_implemented("Clearing a view with calculated members");
  const model::cube& cube = cube_of(statement, objects);
  name_resolver names(objects, who, &cube);
  cleared_area area(objects, cube);
  const bool non_empty = std::ranges::any_of(statement.axes, &select_statement::axis::non_empty);
  for (const auto& source : statement.axes) area.narrow(evaluate_set(source.set, names), non_empty);
  if (statement.slicer) area.narrow(evaluate_set(*statement.slicer, names), non_empty);
  area.visit(receive);
}

}  // namespace tm1flow::emulator::mdx
