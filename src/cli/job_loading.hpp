#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <tm1flow/job_file.hpp>

namespace tm1flow::cli {

/// Any failure is bad usage.
job_file load_job(const std::filesystem::path& file);

/// That of its `instance`, then that of a `target_instance` that is another one.
std::vector<client_config> load_configs(const std::string& config_file, const job_file& file);

/// `Period='Jan' `, with a space after each.
std::string label_of(const name_pairs& parameters);

}  // namespace tm1flow::cli
