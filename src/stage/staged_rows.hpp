#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stage/row_format.hpp"
#include "stage/spool.hpp"

namespace tm1flow::stage {

/// The rows of one source, in runs that are sorted by key. Rows with one key keep their order. Adding and
/// sealing may block.
class staged_rows {
 public:
  /// `format` and `space` must outlive it. `writers` is how many may be filled at once.
  staged_rows(const row_format& format, spool_space& space, std::size_t writers = 1);

  /// Adds the listed rows of `batch`.
  void add(const row_batch& batch, std::span<const std::uint32_t> rows);
  /// For a format without origin and lineage.
  void add(std::span<const element_id> ids, const value& content);
  /// Before it is read.
  void seal();

  /// Whether any row is not empty.
  bool has_values() const { return has_values_; }
  /// `label`, and the line if there is one.
  std::string place_of(std::uint32_t line) const;

  /// The file or slice, for messages.
  std::string label;
  /// Those that `extras` stands for.
  std::vector<std::string> dropped_columns;

 private:
  friend class merged_cells;
  struct run {
    std::uint64_t offset;
    std::uint64_t bytes;
  };

  std::uint64_t* new_rows(std::size_t count);
  void set_content(std::uint64_t* words, const value& content, std::uint32_t line, std::uint64_t extras);
  std::uint64_t add_text(std::string_view text);
  std::span<const std::uint64_t> key_of(std::size_t row) const;
  bool is_sorted() const;
  std::vector<std::uint64_t> sorted_order() const;
  void append_sorted();
  void end_run();

  const row_format& format_;
  std::size_t most_run_words_;
  /// It grows to that only if rows come out of order.
  std::size_t run_words_;
  std::vector<std::uint64_t> last_key_;
  std::vector<std::uint64_t> unsorted_;
  spool rows_;
  /// Each after its length.
  spool texts_;
  std::vector<run> runs_;
  bool has_values_ = false;
};

}  // namespace tm1flow::stage
