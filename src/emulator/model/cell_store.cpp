#include "emulator/model/cell_store.hpp"

#include <algorithm>
#include <numeric>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::model {
namespace {

constexpr std::uint64_t max_dense_cells = std::uint64_t{1} << 36U;

/// Makes a page safe to change, by copying it if a snapshot holds it too.
template <class Page>
Page& own(std::shared_ptr<Page>& shared) {
  if (!shared) {
    shared = std::make_shared<Page>();
  } else if (shared.use_count() > 1) {
    shared = std::make_shared<Page>(*shared);
  }
  return *shared;
}

/// Calls `match` with both positions of each slot that two ascending lists share. It walks the shorter one.
template <class Match>
void intersect(std::span<const slot> a, std::span<const slot> b, Match match) {
  const bool swapped = b.size() < a.size();
  if (swapped) std::swap(a, b);
  auto from = b.begin();
  for (std::size_t i = 0; i < a.size(); ++i) {
    from = std::lower_bound(from, b.end(), a[i]);
    if (from == b.end()) return;
    const auto j = static_cast<std::size_t>(from - b.begin());
    if (*from == a[i]) match(swapped ? j : i, swapped ? i : j);
  }
}

}  // namespace

struct cell_store::node {
  /// A subtree or, at the last dimension, a cell.
  struct entry {
    std::shared_ptr<const node> below;
    double number = 0;
    std::shared_ptr<const std::string> text = {};
  };

  std::vector<slot> keys;
  std::vector<entry> entries;

  /// What becomes of `old` under the changes with these indexes, which it reorders. Null if nothing is left.
  static std::shared_ptr<const node> merged(const node* old, const cell_changes& changes,
                                            std::span<std::uint32_t> indexes, std::size_t depth) {
    const auto key_of = [&](std::uint32_t index) { return changes.at(index)[depth]; };
    if (!std::ranges::is_sorted(indexes, {}, key_of)) std::ranges::stable_sort(indexes, {}, key_of);

    static const node nothing;
    const node& before = old != nullptr ? *old : nothing;
    node result;
    std::size_t next_old = 0;
    const auto keep_until = [&](std::uint64_t limit) {
      for (; next_old < before.keys.size() && before.keys[next_old] < limit; ++next_old) {
        result.add(before.keys[next_old], before.entries[next_old]);
      }
    };
    while (!indexes.empty()) {
      const slot key = key_of(indexes.front());
      const std::span same(indexes.begin(), std::ranges::upper_bound(indexes, key, {}, key_of));
      indexes = indexes.subspan(same.size());
      keep_until(key);
      const bool replaces = next_old < before.keys.size() && before.keys[next_old] == key;
      const node* below = replaces ? before.entries[next_old++].below.get() : nullptr;
      if (depth + 1 < changes.rank()) {
        result.add(key, {merged(below, changes, same, depth + 1)});
      } else {
        auto text = changes.text(same.back());
        result.add(key,
                   {nullptr, changes.number(same.back()), text && text->empty() ? nullptr : std::move(text)});
      }
    }
    keep_until(std::numeric_limits<std::uint64_t>::max());
    return result.keys.empty() ? nullptr : std::make_shared<const node>(std::move(result));
  }

  void add(slot key, entry content) {
    if (!content.below && !content.text && content.number == 0) return;
    keys.push_back(key);
    entries.push_back(std::move(content));
  }
};

class cell_store::walk {
 public:
  walk(const cell_store& store, area within, const visitor& receive)
      : store_(store), within_(within), receive_(receive), positions_(within.size()) {}

  void sparse(const node& from, std::size_t depth) {
    intersect(from.keys, within_[depth], [&](std::size_t index, std::size_t position) {
      positions_[depth] = static_cast<std::uint32_t>(position);
      const node::entry& entry = from.entries[index];
      if (entry.below) {
        sparse(*entry.below, depth + 1);
      } else {
        receive_(positions_, {entry.number, entry.text.get()});
      }
    });
  }

  void dense(std::uint64_t prefix, std::size_t depth) {
    const std::span<const slot> slots = within_[depth];
    const slot extent = store_.extents_[depth];
    for (std::uint32_t i = 0; i < slots.size() && slots[i] < extent; ++i) {
      positions_[depth] = i;
      const std::uint64_t offset = prefix * extent + slots[i];
      if (depth + 1 < within_.size()) {
        dense(offset, depth + 1);
      } else if (const double number = store_.dense_number(offset); number != 0) {
        receive_(positions_, {number});
      }
    }
  }

 private:
  const cell_store& store_;
  area within_;
  const visitor& receive_;
  std::vector<std::uint32_t> positions_;
};

stored cell_store::sparse_cell(address at) const {
  const node* level = root_.get();
  for (std::size_t d = 0; level != nullptr; ++d) {
    const auto key = std::ranges::lower_bound(level->keys, at[d]);
    if (key == level->keys.end() || *key != at[d]) break;
    const node::entry& entry = level->entries[static_cast<std::size_t>(key - level->keys.begin())];
    if (!entry.below) return {entry.number, entry.text.get()};
    level = entry.below.get();
  }
  return {};
}

void cell_store::apply(const cell_changes& changes, std::size_t first) {
  std::vector<std::uint32_t> sparse;
  for (std::size_t i = first; i < changes.size(); ++i) {
    const auto offset = changes.text(i) ? std::nullopt : dense_offset(changes.at(i));
    if (!offset) {
      sparse.push_back(static_cast<std::uint32_t>(i));
    } else if (changes.number(i) != dense_number(*offset)) {
      own(pages_[*offset / page_size])[*offset % page_size] = changes.number(i);
    }
  }
  if (!sparse.empty()) root_ = node::merged(root_.get(), changes, sparse, 0);
}

void cell_store::visit(area within, const visitor& receive) const {
  walk cells(*this, within, receive);
  if (!extents_.empty()) cells.dense(0, 0);
  if (root_) cells.sparse(*root_, 0);
}

cell_store cell_store::densified(const std::vector<slot>& extents) const {
  std::vector<slot> every_slot(std::ranges::max(extents));
  std::iota(every_slot.begin(), every_slot.end(), 0);
  std::vector<std::span<const slot>> everything;
  std::uint64_t size = 1;
  for (const slot extent : extents) {
    if (extent != 0 && size > max_dense_cells / extent) throw bad_request("The cube is too large to fill.");
    size *= extent;
    everything.emplace_back(every_slot.data(), extent);
  }
  cell_store result;
  result.extents_ = extents;
  result.pages_.resize(size / page_size + 1);
  cell_changes filled(extents.size());
  visit(everything, [&](address at, const stored& content) { filled.add(at, content); });
  result.apply(filled);
  return result;
}

}  // namespace tm1flow::emulator::model
