#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "stage/lineage_check.hpp"
#include "stage/staged_rows.hpp"

namespace tm1flow::stage {

/// What to do where several rows that are not empty meet in one cell.
enum class duplicates : std::uint8_t {
  sum_unless_accident,
  sum,
  refuse,
  keep_first,
};

/// What it means that two sources bring a row with the same origin.
enum class same_origin : std::uint8_t {
  /// A file and its copy, unless the policy is to sum.
  is_accident,
  /// One cube cell, read twice.
  counts_once,
  /// It may be one cell or two.
  is_ambiguous,
};

struct merge_rules {
  duplicates policy = duplicates::keep_first;
  same_origin origins = same_origin::is_accident;
  /// For messages.
  std::function<std::string(std::span<const element_id>)> describe_cell = {};
  std::string why_refused = "sum_numeric_duplicates is false";
};

/// What became of one source's rows.
struct source_figures {
  tally repeated;
  tally merged;
  tally refused;
  /// The cells that it was first to bring, and the sum of all that it added to any.
  tally kept;
};

/// The cells that some sources give together, in the order of their keys. Numbers are summed in the order of
/// the sources and then of their rows, so the result is the same however the rows were staged. It may block.
class merged_cells {
 public:
  /// All arguments must outlive it.
  merged_cells(const row_format& format, std::span<const staged_rows* const> sources,
               const merge_rules& rules);

  /// The rows of the cells with these sorted numbers count as refused, and each goes to `receive`.
  using row_receiver =
      std::function<void(std::span<const element_id> ids, const value&, const std::string& place)>;
  void refuse_cells(std::span<const std::uint64_t> numbers, row_receiver receive);

  /// False at the end. Throws `errc::bad_data` for rows that must not meet.
  bool next();
  /// A faster way past the next cells, as long as each is one row with a number other than zero. It gives
  /// those rows, which are valid until the next call, and may give none at any time.
  std::span<const std::uint64_t> next_plain_rows();

  /// From 0.
  std::uint64_t number() const { return count_ - 1; }
  std::span<const element_id> ids() const { return ids_; }
  /// Valid until the next cell.
  const value& content() const { return content_; }

  const std::vector<source_figures>& figures() const { return figures_; }

 private:
  struct run_reader {
    const std::uint64_t* row = nullptr;
    std::size_t source = 0;
    staged_rows::run unread{};
    std::vector<std::uint64_t> buffer = {};
  };
  struct heap_entry {
    std::uint64_t leading_word;
    std::size_t run;
  };
  struct row_place {
    std::size_t source = 0;
    row_format::marks marks{};
  };

  bool load(run_reader& run) const;
  bool before(const heap_entry& a, const heap_entry& b) const;
  void pop_rows(std::size_t count);
  bool is_same_cell(const std::uint64_t* row) const;
  value read_value(std::size_t source, const std::uint64_t* row);
  void count(std::size_t source, const value& content, std::uint32_t line, bool is_first);
  void merge_rest(std::size_t first_source);
  bool is_repeat(const std::uint64_t* row, const row_place& place);
  void combine(const value& content, const row_place& place);
  [[noreturn]] void fail(const row_place& first, const row_place& second, const std::string& cause) const;

  const row_format& format_;
  std::span<const staged_rows* const> sources_;
  const merge_rules& rules_;
  std::size_t buffer_words_ = 0;
  std::vector<run_reader> runs_;
  std::vector<heap_entry> heap_;

  std::uint64_t count_ = 0;
  std::vector<std::uint64_t> first_row_;
  std::vector<element_id> ids_;
  value content_;
  std::string text_;
  /// The first row of this cell that is not empty.
  row_place first_filled_;
  boost::unordered_flat_map<std::uint64_t, row_place> origins_;
  lineage_check lineage_;

  std::span<const std::uint64_t> refused_;
  row_receiver receive_refused_;
  bool is_refused_ = false;
  std::vector<source_figures> figures_;
};

}  // namespace tm1flow::stage
