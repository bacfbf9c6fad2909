#pragma once

#include <filesystem>
#include <string>

#include <tm1flow/client.hpp>
#include <tm1flow/csv.hpp>
#include <tm1flow/job_options.hpp>
#include <tm1flow/plan.hpp>
#include <tm1flow/report.hpp>

namespace tm1flow {

/// A cube to CSV files, one for each slice.
struct export_job : transfer_options, source_options, csv_format {
  export_job() = default;

  /// Created if it is missing.
  std::filesystem::path target_csv_output_dir = "dataframe_to_csv";
  /// A template for each file's name, which may include folders. Empty means `<cube>_<elements>.csv`.
  std::string target_csv_file_name;
};

/// Checks all that can be checked without a server. Throws `errc::invalid_argument`.
void validate(const export_job& job);

/// What `run` would do. It changes nothing, and throws where `run` could not start.
boost::asio::awaitable<job_plan> plan(client& tm1, export_job job);

/// Runs the job. If it cannot start, this throws and nothing has changed. Once slices are running it always
/// returns a report, also when cancelled: check `succeeded()`.
boost::asio::awaitable<report> run(client& tm1, export_job job);

}  // namespace tm1flow
