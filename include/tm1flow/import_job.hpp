#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tm1flow/client.hpp>
#include <tm1flow/job_options.hpp>
#include <tm1flow/plan.hpp>
#include <tm1flow/report.hpp>

namespace tm1flow {

/// CSV files to a cube. Each slice has one file; without sets, each file is a slice.
struct import_job : transfer_options, target_options {
  import_job() = default;

  /// Its `*.csv` files are loaded.
  std::filesystem::path source_directory;
  /// A template for each slice's file. Empty means the one file whose name holds the slice's elements.
  std::string source_csv_file_name;
  /// Instead of those two, for a job without sets: one file.
  std::filesystem::path source_csv_file_path;

  /// Unset means the one that each file's header uses.
  std::optional<char> delimiter;
  /// `.` or `,`. Unset means `.`, unless a file's numbers could as well have a `.` between thousands.
  std::optional<char> decimal;
  /// Remove the `'` that an export puts before text that a spreadsheet would run as a formula.
  bool guard_formulas = true;
  /// Renames the files' columns.
  name_pairs csv_column_mapping;
  /// After renaming.
  std::vector<std::string> csv_columns_to_drop;

  /// Empty means the base data.
  std::string sandbox_name;
  /// Where staged rows go beyond their budget. Empty means the system's directory for temporary files.
  std::filesystem::path spill_directory;
};

// These have the same contracts as for an `export_job`.

void validate(const import_job& job);
boost::asio::awaitable<job_plan> plan(client& tm1, import_job job);
boost::asio::awaitable<report> run(client& tm1, import_job job);

}  // namespace tm1flow
