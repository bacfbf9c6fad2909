#include "write/unit.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/failure.hpp"
#include "text/wording.hpp"

namespace tm1flow::write {

bool unit::is_cleared(const model::cube_model& cube, std::span<const element_id> cell) const {
  return std::ranges::any_of(clears, [&](const model::area& one) { return one.contains(cube, cell); });
}

void fail_refused(const model::cube_model& cube, const unit& cells, std::span<const std::uint64_t> refused,
                  std::string_view cause) {
  constexpr std::size_t most_shown = 10;
  const auto shown = refused.first(std::min(refused.size(), most_shown));
  std::string lines;
  std::uint64_t last = std::numeric_limits<std::uint64_t>::max();
  stage::merged_cells all = cells.cells();
  all.refuse_cells(shown, [&](std::span<const element_id> ids, const value&, const std::string& place) {
    if (std::exchange(last, all.number()) == all.number()) return;
    lines += (lines.empty() ? "" : "\n") + place + ": the cell " + cube.describe(ids) + " of " +
             text::quote(cube.name) + " cannot be written: " + std::string(cause);
  });
  while (last != shown.back() && all.next()) {
  }
  if (refused.size() == 1) bad_data(lines);
  bad_data(std::to_string(refused.size()) + " cells cannot be written" +
           (refused.size() > most_shown ? ", starting with:\n" : ":\n") + lines);
}

void stage_difference(const unit& all, const unit& taken, stage::staged_rows& rest) {
  stage::merged_cells others = taken.cells();
  bool has_other = others.next();
  for (stage::merged_cells cells = all.cells(); cells.next();) {
    while (has_other && std::ranges::lexicographical_compare(others.ids(), cells.ids())) {
      has_other = others.next();
    }
    const bool is_taken =
        has_other && std::ranges::equal(others.ids(), cells.ids()) && !others.content().is_blank();
    if (!is_taken) rest.add(cells.ids(), cells.content());
  }
  rest.seal();
}

}  // namespace tm1flow::write
