#include "stage/merged_cells.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "base/failure.hpp"
#include "text/wording.hpp"

namespace tm1flow::stage {
namespace {

constexpr std::size_t all_buffers_bytes = 8 << 20;
constexpr std::string_view how_to_sum = "; if they should be summed, write sum_numeric_duplicates: true";

}  // namespace

merged_cells::merged_cells(const row_format& format, std::span<const staged_rows* const> sources,
                           const merge_rules& rules)
    : format_(format),
      sources_(sources),
      rules_(rules),
      first_row_(format.words()),
      ids_(format.key().size()),
      lineage_(format),
      figures_(sources.size()) {
  for (std::size_t source = 0; source < sources.size(); ++source) {
    for (const staged_rows::run& run : sources[source]->runs_) runs_.push_back({nullptr, source, run});
  }
  const std::size_t bytes =
      std::clamp<std::size_t>(all_buffers_bytes / (runs_.size() + 1), 2 << 10, 64 << 10);
  buffer_words_ = (bytes / sizeof(std::uint64_t) / format.words() + 1) * format.words();
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    if (load(runs_[run])) heap_.push_back({runs_[run].row[0], run});
  }
  std::ranges::sort(heap_, [this](const heap_entry& a, const heap_entry& b) { return before(a, b); });
}

void merged_cells::refuse_cells(std::span<const std::uint64_t> numbers, row_receiver receive) {
  refused_ = numbers;
  receive_refused_ = std::move(receive);
}

bool merged_cells::load(run_reader& run) const {
  run.buffer.resize(std::min(buffer_words_, run.unread.bytes / sizeof(std::uint64_t)));
  const std::span room(run.buffer);
  sources_[run.source]->rows_.read_items(run.unread.offset, room);
  run.unread = {run.unread.offset + room.size_bytes(), run.unread.bytes - room.size_bytes()};
  run.row = room.data();
  return !room.empty();
}

// Runs are numbered in the order of their rows, which settles ties.
inline bool merged_cells::before(const heap_entry& a, const heap_entry& b) const {
  if (a.leading_word != b.leading_word) return a.leading_word < b.leading_word;
  for (std::size_t word = 1; word < format_.key_words(); ++word) {
    const std::uint64_t left = runs_[a.run].row[word];
    if (const std::uint64_t right = runs_[b.run].row[word]; left != right) return left < right;
  }
  return a.run < b.run;
}

// Not pop_heap and push_heap: the run on top usually stays there, which takes two comparisons to see.
inline void merged_cells::pop_rows(std::size_t count) {
  run_reader& run = runs_[heap_.front().run];
  run.row += count * format_.words();
  heap_entry moved = heap_.front();
  if (run.row != run.buffer.data() + run.buffer.size() || load(run)) {
    moved.leading_word = run.row[0];
  } else {
    moved = heap_.back();
    heap_.pop_back();
    if (heap_.empty()) return;
  }
  std::size_t place = 0;
  for (std::size_t child = 1; child < heap_.size(); child = 2 * place + 1) {
    if (child + 1 < heap_.size() && before(heap_[child + 1], heap_[child])) ++child;
    if (!before(heap_[child], moved)) break;
    heap_[std::exchange(place, child)] = heap_[child];
  }
  heap_[place] = moved;
}

inline bool merged_cells::is_same_cell(const std::uint64_t* row) const {
  return row[0] == first_row_[0] && std::equal(row + 1, row + format_.key_words(), first_row_.begin() + 1);
}

inline value merged_cells::read_value(std::size_t source, const std::uint64_t* row) {
  const auto kind = row_format::marks::of(row[format_.marks_word()]).kind;
  const std::uint64_t word = row[format_.value_word()];
  if (kind != cell_kind::text) return {std::bit_cast<double>(word), {}, kind};
  std::uint64_t length = 0;
  sources_[source]->texts_.read_items(word, std::span(&length, 1));
  text_.resize(length);
  sources_[source]->texts_.read_items(word + sizeof length, std::span(text_));
  return value::of(text_);
}

inline void merged_cells::count(std::size_t source, const value& content, std::uint32_t line, bool is_first) {
  source_figures& figures = figures_[source];
  if (is_refused_) {
    figures.refused.add(content.number);
    return receive_refused_(ids_, content, sources_[source]->place_of(line));
  }
  figures.kept.sum.add(content.number);
  if (is_first) {
    ++figures.kept.cells;
  } else {
    figures.merged.add(content.number);
  }
}

std::span<const std::uint64_t> merged_cells::next_plain_rows() {
  if (heap_.empty() || !refused_.empty()) return {};
  std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();
  for (std::size_t child = 1; child < std::min<std::size_t>(heap_.size(), 3); ++child) {
    limit = std::min(limit, heap_[child].leading_word);
  }
  const run_reader& run = runs_[heap_.front().run];
  const std::size_t stride = format_.words();
  const std::size_t key_words = format_.key_words();
  const std::uint64_t* const first = run.row;
  // The buffer's last row may have a twin in the next.
  const std::uint64_t* const last = run.buffer.data() + run.buffer.size() - stride;
  tally kept = figures_[run.source].kept;
  const std::uint64_t before = kept.cells;
  const std::uint64_t* row = first;
  for (; row != last && row[0] < limit; row += stride) {
    const auto number = std::bit_cast<double>(row[key_words]);
    const bool has_twin = row[0] == row[stride] && std::equal(row, row + key_words, row + stride);
    if (has_twin || row_format::marks::of(row[key_words + 1]).kind != cell_kind::number || number == 0) break;
    kept.add(number);
  }
  figures_[run.source].kept = kept;
  count_ += kept.cells - before;
  if (row != first) pop_rows(kept.cells - before);
  return {first, row};
}

bool merged_cells::next() {
  if (heap_.empty()) return false;
  const run_reader& run = runs_[heap_.front().run];
  const std::size_t source = run.source;
  for (std::size_t word = 0; word < first_row_.size(); ++word) first_row_[word] = run.row[word];
  pop_rows(1);
  format_.unpack(first_row_.data(), ids_);
  is_refused_ = !refused_.empty() && refused_.front() == count_;
  if (is_refused_) refused_ = refused_.subspan(1);
  ++count_;
  content_ = read_value(source, first_row_.data());
  count(source, content_, row_format::marks::of(first_row_[format_.marks_word()]).line, true);
  if (!heap_.empty() && is_same_cell(runs_[heap_.front().run].row)) merge_rest(source);
  return true;
}

void merged_cells::merge_rest(std::size_t first_source) {
  constexpr std::size_t cheap_to_clear = 256;
  if (origins_.bucket_count() > cheap_to_clear) origins_ = {};
  origins_.clear();
  lineage_.clear();
  first_filled_ = {first_source, row_format::marks::of(first_row_[format_.marks_word()])};
  is_repeat(first_row_.data(), first_filled_);
  if (content_.kind != cell_kind::empty) lineage_.add(first_row_.data());

  for (; !heap_.empty() && is_same_cell(runs_[heap_.front().run].row); pop_rows(1)) {
    const run_reader& run = runs_[heap_.front().run];
    const row_place place{run.source, row_format::marks::of(run.row[format_.marks_word()])};
    if (rules_.policy == duplicates::keep_first || is_repeat(run.row, place)) {
      const bool is_number = place.marks.kind == cell_kind::number;
      figures_[run.source].repeated.add(is_number ? std::bit_cast<double>(run.row[format_.value_word()]) : 0);
      continue;
    }
    const value content = read_value(run.source, run.row);
    count(run.source, content, place.marks.line, false);
    if (content.kind == cell_kind::empty) continue;
    lineage_.add(run.row);
    combine(content, place);
  }

  if (content_.kind != cell_kind::number) return;
  const auto cell = [&] { return rules_.describe_cell(ids_); };
  if (!std::isfinite(content_.number)) bad_data("the sum for " + cell() + " is too large for a number");
  if (const std::string pair = lineage_.find_double_count(); !pair.empty()) {
    bad_data(pair + " both go to " + cell() +
             ", which would count it twice. Leave one out, as with skip_consolidated_cells");
  }
}

bool merged_cells::is_repeat(const std::uint64_t* row, const row_place& place) {
  const bool is_empty = place.marks.kind == cell_kind::empty;
  const bool is_watched = rules_.origins == same_origin::counts_once ||
                          (!is_empty && (rules_.origins == same_origin::is_ambiguous ||
                                         rules_.policy == duplicates::sum_unless_accident));
  if (sources_.size() == 1 || !is_watched) return false;
  const std::uint64_t origin = format_.has_origin() ? row[format_.origin_word()] : 0;
  const row_place& owner = origins_.try_emplace(origin, place).first->second;
  if (owner.source == place.source) return false;
  if (rules_.origins == same_origin::counts_once) return true;
  if (rules_.origins == same_origin::is_ambiguous) {
    fail(owner, place,
         "with a pivot, or a WITH clause that differs between slices, it is not known whether they are one "
         "cell or two");
  }
  fail(owner, place, "they are one cell in two sources" + std::string(how_to_sum));
}

void merged_cells::combine(const value& content, const row_place& place) {
  if (content_.kind == cell_kind::empty) {
    first_filled_ = place;
    content_ = content;
    return;
  }
  if (rules_.policy == duplicates::refuse) fail(first_filled_, place, rules_.why_refused);
  if (content.kind != content_.kind) fail(first_filled_, place, "one is a number and the other text");
  if (rules_.policy == duplicates::sum_unless_accident && place.marks.extras != first_filled_.marks.extras) {
    const auto& own = sources_[place.source]->dropped_columns;
    const auto& names = own.empty() ? sources_[first_filled_.source]->dropped_columns : own;
    fail(first_filled_, place,
         "they differ in a column that the target lacks (" + text::quote_all(names) + "). Filter or drop it" +
             std::string(how_to_sum));
  }
  content_ = content.kind == cell_kind::text ? content : value::of(content_.number + content.number);
}

void merged_cells::fail(const row_place& first, const row_place& second, const std::string& cause) const {
  const std::string one = sources_[first.source]->place_of(first.marks.line);
  const std::string other = sources_[second.source]->place_of(second.marks.line);
  bad_data((one == other ? "two rows of " + one : one + " and " + other) + " both go to " +
           rules_.describe_cell(ids_) + ", and " + cause);
}

}  // namespace tm1flow::stage
