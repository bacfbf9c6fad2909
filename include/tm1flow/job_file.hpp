#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include <boost/json/fwd.hpp>

#include <tm1flow/copy_job.hpp>
#include <tm1flow/export_job.hpp>
#include <tm1flow/import_job.hpp>

namespace tm1flow {

using any_job = std::variant<export_job, import_job, copy_job>;

struct job_file {
  job_file() = default;

  /// The section of `config.ini`. Empty if the file names none.
  std::string instance;
  /// The section that a copy writes to. Empty means `instance`.
  std::string target_instance;
  any_job job;
  /// One line for each key that has no effect.
  std::vector<std::string> warnings;
};

/// Reads and checks a job. Relative paths in it start at `directory`. Switches and numbers may also be given
/// as text. Throws `errc::invalid_argument`, naming the key.
job_file parse_job(const boost::json::value& document, const std::filesystem::path& directory);

// For whichever job it is. Only a copy uses `target`.

boost::asio::awaitable<job_plan> plan(client& tm1, client& target, const any_job& job);
boost::asio::awaitable<report> run(client& tm1, client& target, const any_job& job);
boost::asio::awaitable<report> run(client& tm1, const any_job& job);

}  // namespace tm1flow
