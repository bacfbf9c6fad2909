#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <tm1flow/client.hpp>
#include <tm1flow/csv.hpp>
#include <tm1flow/query_options.hpp>
#include <tm1flow/report.hpp>

namespace tm1flow {

/// How any job is cut into slices and run.
struct slicing_options {
  slicing_options() = default;

  /// One MDX set for each slicing dimension. Each combination of their members is a slice; no sets is one
  /// slice.
  std::vector<std::string> param_set_mdx_list;
  /// Slices in flight.
  std::size_t max_workers = 8;
  /// Start no more slices after one fails.
  bool fail_fast = false;
  /// A slice that takes longer is stopped, on the server too, and fails. Zero is no limit.
  std::chrono::milliseconds slice_timeout{0};
};

/// A cube to CSV files, one for each slice.
struct export_job : slicing_options, query_options, csv_format {
  export_job() = default;

  /// The query. `$Period` and `${Cost Center}` stand for the slice's elements, and `$$` for a dollar sign.
  std::string data_mdx_template;
  /// Instead of the template, for a job without sets: a query in which `$` has no meaning.
  std::string data_mdx;

  /// Created if it is missing.
  std::filesystem::path target_csv_output_dir = "dataframe_to_csv";
  /// A template for each file's name, which may include folders. Empty means `<cube>_<elements>.csv`.
  std::string target_csv_file_name;
};

/// Checks all that can be checked without a server. Throws `errc::invalid_argument`.
void validate(const export_job& job);

/// Runs the job. If it cannot start, this throws and nothing has changed. Once slices are running it always
/// returns a report, also when cancelled: check `succeeded()`.
boost::asio::awaitable<report> run(client& tm1, export_job job);

}  // namespace tm1flow
