#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rest/query_reader.hpp"
#include "rest/unbound_process.hpp"
#include "stage/spool.hpp"

namespace tm1flow::rest {

/// A process that writes the cells of a view to a file, and the reader of that file.
///
/// A record is a line of tab-separated fields: a letter for its kind, an element for each member of the axes,
/// and the value. A number goes as integers, which no locale or rounding can change. Text goes as it is, and
/// ends at a mark that it cannot hold.
class view_dump {
 public:
  /// `shape` is the query's layout with its first tuples. `columns` has the column of each member of the
  /// axes. `dimensions` are by column, and null where there is none to look names up in.
  view_dump(const query_options& options, const alias_tables& aliases, const cell_layout& shape,
            std::vector<std::size_t> columns, std::vector<model::dimension_ptr> dimensions);

  /// Adds to `process`.
  void write_script(unbound_process& process, const std::string& mdx, const std::string& file,
                    bool server_skips_zeros) const;

  // These may block.

  void read(std::string_view piece);
  /// Throws unless the file was whole.
  void end();
  /// Gives `sink` the next cells. False after the last.
  bool deliver(cell_sink& sink);

  std::uint64_t repeats() const { return repeats_; }

 private:
  struct member_names {
    text::string_index as_written;
    /// By `as_written`.
    std::vector<std::uint32_t> codes;
    text::string_index shown;
  };

  void restart();
  std::size_t read_record(std::string_view text);
  void read_cell(char kind, std::string_view fields);
  std::uint32_t code_of(std::size_t member, std::string_view name);
  double read_number(char kind, std::string_view fields) const;
  std::string_view take_bytes(std::size_t size);

  const query_options& options_;
  const alias_tables& aliases_;
  std::shared_ptr<cell_layout> layout_;
  std::vector<std::size_t> columns_;
  std::vector<model::dimension_ptr> dimensions_;
  std::string end_of_text_;

  std::string pending_;
  std::deque<member_names> members_;
  std::vector<std::uint32_t> tuple_;
  stage::spool_space space_;
  std::optional<tuple_store> tuples_;
  /// For each cell a `cell_value`, whose `text` is the length of the text that follows it.
  std::optional<stage::spool> values_;
  bool has_end_ = false;

  cell_batch batch_;
  std::size_t delivered_ = 0;
  std::uint64_t offset_ = 0;
  std::string window_;
  std::size_t window_used_ = 0;
  std::uint64_t repeats_ = 0;
};

}  // namespace tm1flow::rest
