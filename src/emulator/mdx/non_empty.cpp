#include "emulator/mdx/non_empty.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace tm1flow::emulator::mdx {
namespace {

using model::element;
using model::slot;
using index_list = std::vector<std::uint32_t>;
/// For each dimension of the cube, the slots that the query can reach, ascending.
using reach = std::vector<std::vector<slot>>;

template <class Number>
void sort_distinct(std::vector<Number>& list) {
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// A set of places in a cross product: a list while that is the smaller form, then a bitmap.
class marks {
 public:
  explicit marks(std::uint64_t size) : size_(size) {}

  void add(std::uint64_t index) {
    if (!bits_.empty()) {
      bits_[index / 64] |= std::uint64_t{1} << (index % 64);
      return;
    }
    if (list_.empty() || list_.back() != index) list_.push_back(index);
    if (list_.size() <= size_ / 64) return;
    bits_.resize(size_ / 64 + 1);
    for (const std::uint64_t listed : list_) add(listed);
    list_.clear();
  }

  /// Ascending. Nothing if every place is marked.
  std::optional<std::vector<std::uint64_t>> take() {
    sort_distinct(list_);
    std::uint64_t count = list_.size();
    for (const std::uint64_t word : bits_) count += static_cast<std::uint64_t>(std::popcount(word));
    if (count == size_) return std::nullopt;
    list_.reserve(count);
    for (std::uint64_t w = 0; w < bits_.size(); ++w) {
      for (std::uint64_t word = bits_[w]; word != 0; word &= word - 1) {
        list_.push_back(w * 64 + static_cast<std::uint64_t>(std::countr_zero(word)));
      }
    }
    return std::move(list_);
  }

 private:
  std::uint64_t size_;
  std::vector<std::uint64_t> list_;
  std::vector<std::uint64_t> bits_;
};

/// Finds the tuples of one factor that a stored cell contributes to.
class factor_index {
 public:
  factor_index(const axis& owner, std::size_t factor) : tuples_(&owner.factors[factor]) {
    for (const axis::column& column : owner.columns) {
      if (column.factor != factor) continue;
      stride = column.stride;
      if (column.position) columns_.push_back({column.offset, *column.position});
    }
    for (std::uint32_t t = 0; t < tuples_->size(); ++t) {
      const bool is_calculated = std::ranges::count(tuples_->tuple(t), nullptr, &member::element) != 0;
      (is_calculated ? calculated : sorted_).push_back(t);
    }
    std::ranges::sort(sorted_, [&](std::uint32_t a, std::uint32_t b) {
      for (const column_index& column : columns_) {
        if (element_at(a, column) != element_at(b, column)) {
          return element_at(a, column) < element_at(b, column);
        }
      }
      return a < b;
    });
  }

  void extend(reach& slots) {
    for (column_index& column : columns_) {
      for (const std::uint32_t t : sorted_) {
        const element* e = element_at(t, column);
        const auto [entry, is_new] = column.leaves.try_emplace(e);
        if (!is_new) continue;
        entry->second = e->is_leaf() ? std::vector{e->slot} : model::leaves_of(*e).slots;
        std::vector<slot>& reached = slots[column.position];
        reached.push_back(e->slot);
        reached.insert(reached.end(), entry->second.begin(), entry->second.end());
      }
    }
  }

  void index(const reach& slots, bool only_leaves_count) {
    for (column_index& column : columns_) {
      const std::vector<slot>& reached = slots[column.position];
      const auto place = [&](slot s) {
        return static_cast<std::size_t>(std::ranges::lower_bound(reached, s) - reached.begin());
      };
      for (auto& table : column.above) table.resize(reached.size());
      for (const auto& [e, leaves] : column.leaves) {
        if (e->is_leaf() || !only_leaves_count) column.above[0][place(e->slot)].push_back(e);
        for (const slot leaf : leaves) column.above[1][place(leaf)].push_back(e);
      }
    }
  }

  /// Sets `matches` for the cell at `positions` in the reach, and says whether there are any.
  bool match(std::span<const std::uint32_t> positions, bool adds_up) {
    // Cells arrive in order, so most factors see the same elements as for the cell before.
    bool same = adds_up == last_adds_up_;
    for (column_index& column : columns_) {
      same &= std::exchange(column.last_position, positions[column.position]) == positions[column.position];
    }
    if (!same) {
      last_adds_up_ = adds_up;
      matches = columns_.size() == 1 ? remembered(adds_up) : searched(adds_up);
    }
    return !matches.empty();
  }

  std::size_t size() const { return tuples_->size(); }

  std::uint64_t stride = 1;
  index_list calculated;
  std::span<const std::uint32_t> matches;

 private:
  struct column_index {
    std::size_t offset;
    std::size_t position;
    std::unordered_map<const element*, std::vector<slot>> leaves = {};
    /// By whether the cell adds up, then by place in the reach: the column's elements that show it.
    std::array<std::vector<std::vector<const element*>>, 2> above = {};
    std::uint32_t last_position = 0;
  };

  const element* element_at(std::uint32_t tuple, const column_index& column) const {
    return tuples_->tuple(tuple)[column.offset].element;
  }

  const index_list& remembered(bool adds_up) {
    const column_index& column = columns_.front();
    std::vector<std::optional<index_list>>& known = known_[adds_up ? 1 : 0];
    if (known.empty()) known.resize(column.above[0].size());
    std::optional<index_list>& entry = known[column.last_position];
    if (!entry) entry = searched(adds_up);
    return *entry;
  }

  const index_list& searched(bool adds_up) {
    found_.clear();
    search(sorted_, 0, adds_up);
    return found_;
  }

  void search(std::span<const std::uint32_t> candidates, std::size_t depth, bool adds_up) {
    if (depth == columns_.size()) {
      found_.insert(found_.end(), candidates.begin(), candidates.end());
      return;
    }
    const column_index& column = columns_[depth];
    const auto element_of = [&](std::uint32_t t) { return element_at(t, column); };
    for (const element* e : column.above[adds_up ? 1 : 0][column.last_position]) {
      const auto narrowed = std::ranges::equal_range(candidates, e, {}, element_of);
      if (!narrowed.empty()) search(narrowed, depth + 1, adds_up);
    }
  }

  const tuple_list* tuples_;
  std::vector<column_index> columns_;
  /// The tuples without calculated members, ordered by their elements.
  index_list sorted_;
  index_list found_;
  std::array<std::vector<std::optional<index_list>>, 2> known_;
  std::optional<bool> last_adds_up_;
};

struct axis_index {
  std::vector<factor_index> factors;
  /// Only for an axis that is suppressed.
  std::optional<marks> filled;

  bool has_calculated() const {
    return std::ranges::any_of(factors, [](const factor_index& f) { return !f.calculated.empty(); });
  }

  /// Marks the cross product of the factors' matches.
  void mark(std::size_t from = 0, std::uint64_t index = 0) {
    for (; from < factors.size() && factors[from].matches.size() == 1; ++from) {
      index += factors[from].matches.front() * factors[from].stride;
    }
    if (from == factors.size()) return filled->add(index);
    for (const std::uint32_t t : factors[from].matches) mark(from + 1, index + t * factors[from].stride);
  }

  void mark_calculated() {
    std::size_t longest = 0;
    for (const factor_index& f : factors) longest = std::max(longest, f.size());
    index_list everything(longest);
    std::iota(everything.begin(), everything.end(), 0);
    for (factor_index& chosen : factors) {
      if (chosen.calculated.empty()) continue;
      for (factor_index& f : factors) f.matches = std::span(everything).first(f.size());
      chosen.matches = chosen.calculated;
      mark();
    }
  }
};

reach index_factors(std::vector<axis_index>& axes, std::size_t rank, bool only_leaves_count) {
  reach slots(rank);
  for (axis_index& a : axes) {
    for (factor_index& f : a.factors) f.extend(slots);
  }
  for (std::vector<slot>& list : slots) sort_distinct(list);
  for (axis_index& a : axes) {
    for (factor_index& f : a.factors) f.index(slots, only_leaves_count);
  }
  return slots;
}

bool match_all(std::vector<axis_index>& axes, std::span<const std::uint32_t> positions, bool adds_up) {
  for (axis_index& a : axes) {
    for (factor_index& f : a.factors) {
      if (!f.match(positions, adds_up)) return false;
    }
  }
  return true;
}

void mark_filled(std::vector<axis_index>& axes, const model::cube& cube, model::cube_reader& reader,
                 const options& settings) {
  const reach slots = index_factors(axes, cube.dimensions.size(),
                                    settings.suppress_consolidated_text && !cube.holds_attributes);
  const std::vector<std::span<const slot>> within(slots.begin(), slots.end());
  reader.visit_filled(within, [&](std::span<const std::uint32_t> positions, const model::stored& content) {
    const bool is_number = content.text == nullptr;
    if (!match_all(axes, positions, is_number && !cube.holds_attributes)) return;
    for (axis_index& a : axes) {
      if (a.filled) a.mark();
    }
  });
}

}  // namespace

void remove_empty_tuples(cellset& result, std::span<const std::size_t> axes, model::cube_reader& reader) {
  std::vector<axis_index> indexes(result.axes.size());
  for (std::size_t a = 0; a < indexes.size(); ++a) {
    for (std::size_t f = 0; f < result.axes[a].factors.size(); ++f) {
      indexes[a].factors.emplace_back(result.axes[a], f);
    }
  }
  for (const std::size_t a : axes) {
    // Calculated cells are never suppressed, and one on another axis meets every tuple of this one.
    const auto calculates = [&](const axis_index& other) {
      return &other != &indexes[a] && other.has_calculated();
    };
    if (std::ranges::none_of(indexes, calculates)) indexes[a].filled.emplace(result.axes[a].product_size);
  }
  if (std::ranges::count(result.axes, 0U, &axis::product_size) == 0) {
    mark_filled(indexes, *result.cube, reader, result.objects->settings());
  }
  for (const std::size_t a : axes) {
    if (!indexes[a].filled) continue;
    indexes[a].mark_calculated();
    result.axes[a].kept = indexes[a].filled->take();
  }
}

}  // namespace tm1flow::emulator::mdx
