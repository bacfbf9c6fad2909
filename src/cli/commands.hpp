#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <tm1flow/csv.hpp>
#include <tm1flow/emulator.hpp>
#include <tm1flow/query_options.hpp>

// Each command returns the exit code, or throws.
namespace tm1flow::cli {

enum exit_code : std::uint8_t { succeeded = 0, failed = 1, bad_usage = 2 };

struct run_arguments {
  std::string job;
  std::string config = "config.ini";
  std::string report;
};
exit_code run_job(const run_arguments& arguments);

struct plan_arguments {
  std::string job;
  std::string config = "config.ini";
  bool json = false;
};
exit_code plan_job(const plan_arguments& arguments);

struct query_arguments {
  std::string mdx;
  std::string config = "config.ini";
  std::string instance;
  query_options options;
  csv_format format;
};
exit_code query(const query_arguments& arguments);

struct serve_arguments {
  emulator::options options;
  bool empty = false;
  /// Names and passwords of users without admin rights.
  std::vector<std::pair<std::string, std::string>> users;
  std::string certificate = "tm1flow-emulator.pem";
};
exit_code serve(const serve_arguments& arguments);

exit_code demo(const std::string& directory);

}  // namespace tm1flow::cli
