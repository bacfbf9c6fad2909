#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tm1flow/error.hpp>

namespace tm1flow {

enum class run_status : std::uint8_t {
  succeeded,
  failed,
  partial,    ///< It changed its target, and did not finish or did not verify.
  unknown,    ///< It may or may not have taken effect.
  cancelled,  ///< The caller cancelled before it ended.
  skipped,    ///< Not started or not written, because another slice failed.
};

/// The enumerator's name.
std::string_view to_string(run_status status);

/// The status of work that ended in `failure`.
run_status status_after(const error& failure);

struct slice_report {
  slice_report() = default;

  /// Dimension and element, in the order of `param_set_mdx_list`.
  std::vector<std::pair<std::string, std::string>> parameters;
  run_status status = run_status::skipped;
  std::optional<tm1flow::error> error;

  /// Zero if the slice never started.
  std::size_t attempts = 0;
  std::chrono::system_clock::time_point started;
  std::chrono::duration<double> elapsed{0};

  // Figures are those of the last attempt. A slice that succeeds has `cells_mapped` = merged + rejected +
  // written, and `sum_mapped` = rejected + written.

  std::uint64_t cells_read = 0;
  /// Source cells that came again, in this slice or after an earlier one. They count nowhere below.
  std::uint64_t cells_repeated = 0;
  /// What the mapping made of them.
  std::uint64_t cells_mapped = 0;
  /// Rows that went into the cell of an earlier row. Their sum is part of `sum_written`.
  std::uint64_t cells_merged = 0;
  std::uint64_t cells_rejected = 0;
  std::uint64_t cells_written = 0;
  double sum_read = 0;
  double sum_mapped = 0;
  double sum_merged = 0;
  double sum_rejected = 0;
  double sum_written = 0;

  /// What an import reads, or what an export wrote if the slice succeeded.
  std::filesystem::path file;
  /// After a partial or unknown write: all cells of the slice's commit group, as they were to be written or
  /// added.
  std::filesystem::path unwritten_file;
};

struct [[nodiscard]] report {
  report() = default;

  /// The worst of the slices: unknown, partial, failed, cancelled, then succeeded.
  run_status status() const;
  bool succeeded() const { return status() == run_status::succeeded; }
  std::uint64_t cells_written() const;

  std::vector<slice_report> slices;
  /// A failure of no one slice: of a last step such as `clear_source`, or of a job that could not start, for
  /// whoever reports that. `run` itself throws the latter.
  std::optional<tm1flow::error> error;
  std::vector<std::string> warnings;
  /// Empty unless rows were rejected.
  std::filesystem::path rejects_file;
  std::uint64_t source_cells_cleared = 0;
  std::chrono::system_clock::time_point started;
  std::chrono::duration<double> elapsed{0};
};

std::string to_json(const report& done);

/// Writes `to_json(done)`. The file appears whole or not at all. Blocks.
void save(const report& done, const std::filesystem::path& file);

}  // namespace tm1flow
