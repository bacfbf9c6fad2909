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
  unknown,    ///< It may or may not have taken effect.
  cancelled,  ///< The caller cancelled before it ended.
  skipped,    ///< Not started, because of an earlier failure.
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

  /// Figures are those of the last attempt. A cell that the query returns again is counted only as repeated.
  std::uint64_t cells_read = 0;
  std::uint64_t cells_repeated = 0;
  std::uint64_t cells_rejected = 0;
  std::uint64_t cells_written = 0;
  double sum_read = 0;
  double sum_written = 0;

  /// The slice's file. It was written only if the slice succeeded.
  std::filesystem::path file;
};

struct [[nodiscard]] report {
  report() = default;

  /// The worst of the slices: unknown, failed, cancelled, then succeeded.
  run_status status() const;
  bool succeeded() const { return status() == run_status::succeeded; }
  std::uint64_t cells_written() const;

  std::vector<slice_report> slices;
  /// Set by whoever reports a job that could not start. `run` itself throws that error.
  std::optional<tm1flow::error> error;
  std::chrono::system_clock::time_point started;
  std::chrono::duration<double> elapsed{0};
};

std::string to_json(const report& done);

/// Writes `to_json(done)`. The file appears whole or not at all. Blocks.
void save(const report& done, const std::filesystem::path& file);

}  // namespace tm1flow
