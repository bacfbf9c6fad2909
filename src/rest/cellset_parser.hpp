#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <tm1flow/cells.hpp>
#include <tm1flow/query_options.hpp>

#include "rest/cellset_shape.hpp"

namespace tm1flow::rest {

/// Cells that know their ordinal but not yet their coordinates.
struct raw_cells {
  struct cell {
    std::uint64_t ordinal = 0;
    cell_value value;
    bool failed = false;
    /// Known only if `Updateable` was selected.
    bool is_read_only = false;
  };

  std::vector<cell> cells;
  string_table texts;
};

/// The bit of `Updateable` that says that a cell is not.
inline constexpr std::int64_t read_only_bit = 0x10000000;

/// Reads a cellset's JSON piece by piece, in any property order, without building a tree.
class cellset_parser {
 public:
  /// `options` must outlive the parser.
  explicit cellset_parser(const query_options& options);
  ~cellset_parser();

  /// Before `write`, for a reply that was asked for no cube and no axes.
  void expect_only_cells();

  void write(std::string_view json);
  /// Throws unless the JSON was whole.
  void finish();

  cellset_shape& shape();
  bool has_shape() const;
  /// What has arrived since the caller last cleared it.
  raw_cells& cells();
  /// Cells that come before the shape are dropped, since there is no bound on them. They need a second
  /// request.
  bool missed_cells() const;
  /// Starts on the reply to that request.
  void restart();

 private:
  class impl;
  std::unique_ptr<impl> impl_;
};

}  // namespace tm1flow::rest
