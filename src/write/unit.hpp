#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rest/model_cache.hpp"
#include "stage/merged_cells.hpp"

namespace tm1flow::write {

using model::element_id;

class loader_fields;

/// A cube that a job writes, and how. It is used on its client's strand.
struct destination {
  destination(rest::service server, const model::cube_model& target, stage::spool_space& room)
      : tm1(server), cube(target), space(room) {}

  rest::service tm1;
  const model::cube_model& cube;
  stage::spool_space& space;
  std::string sandbox;
  /// Without it, writes go by REST.
  std::optional<rest::file_support> files;
  /// It shrinks for all writes when the server answers 413.
  std::size_t max_batch_bytes = 0;
  std::filesystem::path spill_directory;

  struct shared_fields {
    std::once_flag making;
    std::shared_ptr<const loader_fields> made;
  };
  /// For all its files. The first worker that needs them makes them.
  std::shared_ptr<shared_fields> fields = std::make_shared<shared_fields>();
};

enum class write_mode : std::uint8_t {
  replace,
  increment,
  /// Empty each cell if it still has the staged value. One that has changed counts as refused.
  erase,
};

/// Cells and clears that are committed together.
struct unit {
  explicit unit(const stage::row_format& rows_format) : format(rows_format) {}

  stage::merged_cells cells() const { return {format, rows, rules}; }
  bool is_cleared(const model::cube_model& cube, std::span<const element_id> cell) const;
  /// False for a cell that would come out as it should without being written.
  bool needs_writing(const model::cube_model& cube, const stage::merged_cells& cell) const {
    return !cell.content().is_blank() || (mode == write_mode::replace && !is_cleared(cube, cell.ids()));
  }

  const stage::row_format& format;
  std::vector<const stage::staged_rows*> rows;
  stage::merge_rules rules;
  std::vector<model::area> clears;
  write_mode mode = write_mode::replace;
  /// Otherwise a cell that cannot be written fails the unit.
  bool skips_refused = false;
};

struct outcome {
  outcome() = default;

  /// The sorted numbers of the cells that were skipped.
  std::vector<std::uint64_t> refused;
  /// As if none had been.
  std::vector<stage::source_figures> figures;
};

/// Throws `errc::bad_data`, naming the first of these cells and their rows. It may block.
[[noreturn]] void fail_refused(const model::cube_model& cube, const unit& cells,
                               std::span<const std::uint64_t> refused,
                               std::string_view cause = "a rule calculates it, or it is locked or protected");

/// Stages the cells of `all` that `taken` has no value for. Both are of one cube. It may block.
void stage_difference(const unit& all, const unit& taken, stage::staged_rows& rest);

}  // namespace tm1flow::write
