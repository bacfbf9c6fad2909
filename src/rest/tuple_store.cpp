#include "rest/tuple_store.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <tm1flow/error.hpp>

#include "text/string_index.hpp"

namespace tm1flow::rest {
namespace {

using codes = std::span<const std::uint32_t>;

constexpr std::size_t window_bytes = 64 << 10;
constexpr std::size_t min_block_bytes = 4 << 10;
constexpr std::size_t max_buckets = 4096;

std::string_view bytes_of(codes tuple) {
  return {reinterpret_cast<const char*>(tuple.data()), tuple.size_bytes()};
}

bool seen_before(text::string_index& seen, codes tuple) {
  const std::size_t known = seen.strings().size();
  return seen.intern(bytes_of(tuple)) < known;
}

/// Tuples with the same hash, each after its position on the axis, in full blocks on disk and a last one in
/// memory.
struct bucket {
  std::vector<std::uint64_t> blocks;
  std::vector<std::uint32_t> tail;
};

}  // namespace

bool crossjoin_order::is_surely_new(codes tuple) {
  places_.resize(tuple.size());
  std::size_t first = 0;
  while (tuples_ > 0 && first < tuple.size() && places_[first].member == tuple[first]) ++first;
  if (first == tuple.size()) return false;
  ++tuples_;
  for (std::size_t i = first; i < tuple.size(); ++i) {
    place& at = places_[i];
    at.member = tuple[i];
    if (i > first) at.run = tuples_;
    if (at.member >= at.last_runs.size()) at.last_runs.resize(at.member + std::size_t{1});
    if (std::exchange(at.last_runs[at.member], at.run) == at.run) return false;
  }
  return true;
}

tuple_store::tuple_store(std::size_t memory_budget, std::filesystem::path spill_directory)
    : budget_(memory_budget), directory_(std::move(spill_directory)) {}

void tuple_store::add(codes tuple) {
  if (!codes_.empty() && codes(codes_).size_bytes() + tuple.size_bytes() > budget_) spill();
  // Positions are stored in 32 bits, and TM1's own are no wider.
  if (size_ == std::numeric_limits<std::uint32_t>::max()) {
    throw error(errc::protocol, "an axis has too many tuples");
  }
  width_ = tuple.size();
  surely_distinct_ = surely_distinct_ && order_.is_surely_new(tuple);
  codes_.insert(codes_.end(), tuple.begin(), tuple.end());
  ++size_;
}

void tuple_store::spill() {
  if (!file_) file_ = std::make_unique<os::scratch_file>(directory_);
  file_->append(std::as_bytes(codes(codes_)));
  codes_.clear();
}

void tuple_store::load_window(std::size_t index) {
  const std::size_t tuple_bytes = width_ * sizeof(std::uint32_t);
  codes_.resize(std::min(window_bytes / tuple_bytes + 1, size_ - index) * width_);
  window_start_ = index;
  file_->read(std::uint64_t{index} * tuple_bytes, std::as_writable_bytes(std::span(codes_)));
}

void tuple_store::mark_repeat(std::size_t index) {
  repeats_.resize(size_);
  repeats_[index] = true;
}

void tuple_store::seal() {
  if (file_) {
    spill();
    codes_.shrink_to_fit();
  }
  if (surely_distinct_) return;
  if (file_) return find_spilled_repeats();
  text::string_index seen;
  for (std::size_t index = 0; index < size_; ++index) {
    if (seen_before(seen, (*this)[index])) mark_repeat(index);
  }
}

// Equal tuples land in one bucket, in order, and one bucket's distinct tuples fit the budget.
void tuple_store::find_spilled_repeats() {
  constexpr std::size_t index_overhead = 24;
  const std::size_t record_size = width_ + 1;
  const std::size_t record_bytes = record_size * sizeof(std::uint32_t);
  std::vector<bucket> buckets(
      std::min(size_ * (record_bytes + index_overhead) / (budget_ + 1) + 1, max_buckets));
  const std::size_t block_size =
      (std::max(budget_ / buckets.size(), min_block_bytes) / record_bytes + 1) * record_size;

  os::scratch_file file(directory_);
  for (std::size_t index = 0; index < size_; ++index) {
    const codes tuple = (*this)[index];
    // The high bits, since the index in each bucket uses the low ones of the same hash.
    const std::size_t hash = std::hash<std::string_view>()(bytes_of(tuple));
    bucket& home = buckets[(hash >> 4 * sizeof hash) % buckets.size()];
    home.tail.reserve(block_size);
    home.tail.push_back(static_cast<std::uint32_t>(index));
    home.tail.insert(home.tail.end(), tuple.begin(), tuple.end());
    if (home.tail.size() == block_size) {
      home.blocks.push_back(file.append(std::as_bytes(codes(home.tail))));
      home.tail.clear();
    }
  }

  std::vector<std::uint32_t> block(block_size);
  for (const bucket& one : buckets) {
    text::string_index seen;
    const auto scan = [&](codes records) {
      for (; !records.empty(); records = records.subspan(record_size)) {
        if (seen_before(seen, records.subspan(1, width_))) mark_repeat(records.front());
      }
    };
    for (const std::uint64_t offset : one.blocks) {
      file.read(offset, std::as_writable_bytes(std::span(block)));
      scan(block);
    }
    scan(one.tail);
  }
}

}  // namespace tm1flow::rest
