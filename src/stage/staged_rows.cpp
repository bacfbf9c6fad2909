#include "stage/staged_rows.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <boost/sort/spreadsort/integer_sort.hpp>

namespace tm1flow::stage {
namespace {

// Sorting is fastest while a run stays in the processor's cache, and merging while there are few runs.
constexpr std::size_t smallest_run_bytes = 1 << 10;
constexpr std::size_t first_run_bytes = 128 << 10;
constexpr std::size_t largest_run_bytes = 4 << 20;
constexpr std::size_t rows_per_append = 2048;

}  // namespace

staged_rows::staged_rows(const row_format& format, spool_space& space, std::size_t writers)
    : format_(format),
      most_run_words_(std::clamp(space.budget() / 2 / writers, smallest_run_bytes, largest_run_bytes) /
                      sizeof(std::uint64_t)),
      run_words_(std::min(most_run_words_, first_run_bytes / sizeof(std::uint64_t))),
      rows_(space),
      texts_(space) {}

std::string staged_rows::place_of(std::uint32_t line) const {
  return line == 0 ? label : label + ", line " + std::to_string(line);
}

std::uint64_t* staged_rows::new_rows(std::size_t count) {
  const std::size_t words = count * format_.words();
  if (unsorted_.size() + words > run_words_) {
    const bool grows = run_words_ < most_run_words_ && !is_sorted();
    if (grows) run_words_ = most_run_words_;
    if (unsorted_.size() + words > run_words_) end_run();
    unsorted_.reserve(run_words_);
  }

  unsorted_.resize(unsorted_.size() + words);
  return unsorted_.data() + unsorted_.size() - words;
}

std::uint64_t staged_rows::add_text(std::string_view text) {
  const std::uint64_t start = texts_.size();
  const std::uint64_t length = text.size();
  texts_.append_items(std::span(&length, 1));
  texts_.append(text);
  return start;
}

// `words` are the value and the marks.
inline void staged_rows::set_content(std::uint64_t* words, const value& content, std::uint32_t line,
                                     std::uint64_t extras) {
  words[0] =
      content.kind == cell_kind::text ? add_text(content.text) : std::bit_cast<std::uint64_t>(content.number);
  words[1] = row_format::marks{line, static_cast<std::uint32_t>(extras), content.kind}.packed();
  has_values_ |= content.kind != cell_kind::empty;
}

void staged_rows::add(const row_batch& batch, std::span<const std::uint32_t> rows) {
  const std::size_t stride = format_.words();
  const std::size_t most = std::max<std::size_t>(run_words_ / stride, 1);
  for (; rows.size() > most; rows = rows.subspan(most)) add(batch, rows.first(most));

  std::uint64_t* const first = new_rows(rows.size());
  const auto merge_in = [&](std::size_t word, const auto& column, unsigned shift) {
    const auto* const source = column.data();
    std::uint64_t* const out = first + word;
    for (std::size_t i = 0; i < rows.size(); ++i) out[i * stride] |= std::uint64_t{source[rows[i]]} << shift;
  };
  if (rows.empty()) return;
  for (std::size_t d = 0; d < batch.ids.size(); ++d) {
    merge_in(format_.key()[d].word, batch.ids[d], format_.key()[d].shift);
  }
  if (format_.has_origin()) merge_in(format_.origin_word(), batch.origins, 0);
  for (std::size_t i = 0; i < format_.lineage().size(); ++i) {
    merge_in(format_.lineage_word() + i / 2, batch.lineage[i], i % 2 == 0 ? 0 : 32);
  }
  std::uint64_t* const contents = first + format_.value_word();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t row = rows[i];
    set_content(contents + i * stride, batch.values[row], batch.lines.empty() ? 0 : batch.lines[row],
                batch.extras.empty() ? 0 : batch.extras[row]);
  }
}

void staged_rows::add(std::span<const element_id> ids, const value& content) {
  std::uint64_t* const row = new_rows(1);
  for (std::size_t d = 0; d < ids.size(); ++d) {
    row[format_.key()[d].word] |= std::uint64_t{ids[d]} << format_.key()[d].shift;
  }
  set_content(row + format_.value_word(), content, 0, 0);
}

std::span<const std::uint64_t> staged_rows::key_of(std::size_t row) const {
  return std::span(unsorted_).subspan(row * format_.words(), format_.key_words());
}

bool staged_rows::is_sorted() const {
  const std::size_t stride = format_.words();
  for (std::size_t at = stride, row = 1; at < unsorted_.size(); at += stride, ++row) {
    if (unsorted_[at] <= unsorted_[at - stride] &&
        std::ranges::lexicographical_compare(key_of(row), key_of(row - 1))) {
      return false;
    }
  }
  return true;
}

std::vector<std::uint64_t> staged_rows::sorted_order() const {
  const std::size_t stride = format_.words();
  std::vector<std::uint64_t> order(unsorted_.size() / stride);
  const auto index_bits = static_cast<unsigned>(std::bit_width(order.size()));
  if (format_.key_words() == 1 && format_.leading_bits() + index_bits <= 64) {
    // With its index below it, a key sorts as one integer.
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = unsorted_[i * stride] << index_bits | i;
    boost::sort::spreadsort::integer_sort(order.begin(), order.end());
    for (std::uint64_t& entry : order) entry &= (std::uint64_t{1} << index_bits) - 1;
    return order;
  }
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::ranges::lexicographical_compare,
                           [this](std::size_t row) { return key_of(row); });
  return order;
}

void staged_rows::append_sorted() {
  const std::size_t stride = format_.words();
  const std::vector<std::uint64_t> order = sorted_order();
  std::vector<std::uint64_t> sorted;
  for (std::size_t start = 0; start < order.size(); start += rows_per_append) {
    const auto part = std::span(order).subspan(start, std::min(rows_per_append, order.size() - start));
    sorted.resize(part.size() * stride);
    for (std::size_t word = 0; word < stride; ++word) {
      for (std::size_t i = 0; i < part.size(); ++i) {
        sorted[i * stride + word] = unsorted_[part[i] * stride + word];
      }
    }
    rows_.append_items(std::span(sorted));
  }
  last_key_.assign(key_of(order.back()).begin(), key_of(order.back()).end());
}

void staged_rows::end_run() {
  if (unsorted_.empty()) return;
  const bool is_in_order = is_sorted();
  // Rows that go on in order only make the last run longer.
  if (runs_.empty() || !is_in_order || std::ranges::lexicographical_compare(key_of(0), last_key_)) {
    runs_.push_back({rows_.size(), 0});
  }
  runs_.back().bytes += std::span(unsorted_).size_bytes();
  if (is_in_order) {
    rows_.append_items(std::span(unsorted_));
    const auto last = key_of(unsorted_.size() / format_.words() - 1);
    last_key_.assign(last.begin(), last.end());
  } else {
    append_sorted();
  }
  unsorted_.clear();
}

void staged_rows::seal() {
  end_run();
  unsorted_.shrink_to_fit();
  rows_.seal();
  texts_.seal();
}

}  // namespace tm1flow::stage
