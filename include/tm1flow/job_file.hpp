#pragma once

#include <filesystem>
#include <string>

#include <boost/json/fwd.hpp>

#include <tm1flow/export_job.hpp>

namespace tm1flow {

struct job_file {
  job_file() = default;

  /// The section of `config.ini`. Empty if the file names none.
  std::string instance;
  export_job job;
};

/// Reads and checks a job. Relative paths in it start at `directory`. Switches and numbers may also be given
/// as text. Throws `errc::invalid_argument`, naming the key.
job_file parse_job(const boost::json::value& document, const std::filesystem::path& directory);

}  // namespace tm1flow
