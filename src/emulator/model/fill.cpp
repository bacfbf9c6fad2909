#include "emulator/model/fill.hpp"

#include <cmath>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::model {
namespace {

using leaf_lists = std::vector<std::vector<const element*>>;

stored content_for(const cell_value& value, const element& measure) {
  const bool is_text = measure.type == element_type::string;
  if (std::holds_alternative<std::monostate>(value)) return {0, is_text ? &no_text : nullptr};
  const auto* number = std::get_if<double>(&value);
  if (is_text ? number != nullptr : number == nullptr || !std::isfinite(*number)) {
    throw bad_request("Measure " + in_quotes(measure.name) + " takes " +
                      (is_text ? "text." : "finite numbers."));
  }
  return is_text ? stored{0, &std::get<std::string>(value)} : stored{*number};
}

void fill(cell_store& cells, const leaf_lists& leaves, const cell_source& value) {
  std::vector<std::uint32_t> positions(leaves.size());
  std::vector<slot> at;
  for (const auto& list : leaves) {
    if (list.empty()) return;
    at.push_back(list.front()->slot);
  }
  constexpr std::size_t batch_size = 1U << 16U;
  cell_changes batch(leaves.size());
  for (bool more = true; more;) {
    const cell_value next = value(positions);
    batch.add(at, content_for(next, *leaves.back()[positions.back()]));
    more = false;
    for (std::size_t d = leaves.size(); !more && d-- > 0;) {
      more = ++positions[d] < leaves[d].size();
      if (!more) positions[d] = 0;
      at[d] = leaves[d][positions[d]]->slot;
    }
    if (!more || batch.size() == batch_size) cells.apply(std::exchange(batch, cell_changes(leaves.size())));
  }
}

}  // namespace

void fill_cube(catalog& objects, std::string_view name, const cell_source& value) {
  if (!value) throw bad_request("Filling a cube needs a function.");
  objects.change_cube(name, [&](cube& target) {
    leaf_lists leaves;
    std::vector<slot> extents;
    for (const std::string& dimension_name : target.dimensions) {
      const dimension& d = objects.dimension_at(dimension_name);
      extents.push_back(d.slot_count());
      leaves.emplace_back();
      for (const element& e : d.default_hierarchy().elements()) {
        if (e.is_leaf()) leaves.back().push_back(&e);
      }
    }
    target.cells = target.cells.densified(extents);
    fill(target.cells, leaves, value);
  });
}

}  // namespace tm1flow::emulator::model
