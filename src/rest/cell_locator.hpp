#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rest/cellset_parser.hpp"

namespace tm1flow::rest {

/// Column name to principal name to alias.
using alias_tables = std::map<std::string, std::unordered_map<std::string, std::string>>;

/// The alias that `aliases` asks for, or else `element`.
std::string_view shown_name(const alias_tables& aliases, std::string_view column, std::string_view element);

/// Gives cells their coordinates, in the cube's order, and drops repeats.
class cell_locator {
 public:
  /// Checks `shape`, and uses its tuples from then on. `query_axes` is how many axes the MDX has; zero if
  /// unknown.
  cell_locator(cellset_shape& shape, const alias_tables& aliases, std::size_t query_axes);

  const std::shared_ptr<const cell_layout>& layout() const { return layout_; }
  std::uint64_t repeats() const { return repeats_; }
  std::uint64_t grid_size() const { return grid_size_; }
  /// For each member of a tuple of the first `axes` axes, its column, or their number if it has none.
  std::vector<std::size_t> columns_on(std::size_t axes) const;

  /// Moves `raw` to the end of `batch`. Throws `errc::cell_error` for a cell in error.
  void locate(raw_cells& raw, bool skip_zeros, cell_batch& batch);
  /// Throws unless every cell of the grid has been seen.
  void check_complete() const;

 private:
  struct axis {
    tuple_store* tuples;
    /// Where each member of a tuple goes in `current_`.
    std::vector<std::size_t> slots;
    std::uint64_t position = 0;
    bool on_repeat = false;
  };

  void add_columns(const std::string& dimension, const std::vector<cellset_axis*>& sources,
                   const alias_tables& aliases, cell_layout& layout);
  void add_column(const hierarchy_name& name, const string_table& members, const alias_tables& aliases,
                  cell_layout& layout);
  void move_to(std::uint64_t ordinal);
  void load(axis& one);
  void check_text(std::string_view text) const;
  [[noreturn]] void fail_cell(const std::string& cause) const;

  std::shared_ptr<const cell_layout> layout_;
  std::vector<axis> axes_;
  /// By column and code.
  std::vector<std::vector<member_kind>> kinds_;
  /// The codes at `ordinal_` by column, then a slot for members that have no column.
  std::vector<std::uint32_t> current_;
  std::uint64_t ordinal_ = 0;
  std::size_t axes_on_repeat_ = 0;
  std::uint64_t grid_size_ = 1;
  bool wants_no_cells_ = false;
  std::uint64_t seen_ = 0;
  std::uint64_t repeats_ = 0;
};

}  // namespace tm1flow::rest
