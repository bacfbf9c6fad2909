#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/test/unit_test.hpp>

#include <tm1flow/error.hpp>

namespace tm1flow {
std::ostream& operator<<(std::ostream& out, errc code);
}

namespace tm1flow::test {

using lines = std::vector<std::string>;

/// A new folder that is removed at the end.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path / name; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;

  std::filesystem::path path;
};

std::string read_file(const std::filesystem::path& file);
/// Every file below `folder`, hidden ones included, one sorted name on each line.
std::string list_files(const std::filesystem::path& folder);

/// A strict RFC 4180 reader that shares nothing with the writer.
std::vector<lines> parse_csv(std::string_view text, char delimiter = ',');

/// The error that `action` throws. The test fails if it throws none.
error error_of(const std::function<void()>& action);
boost::test_tools::assertion_result mentions(std::string_view text, std::string_view part);
boost::test_tools::assertion_result is_error(const error& failure, errc code, std::string_view part);

/// A file of third-party data, and the condition that skips a test without it.
std::filesystem::path outside_data(const std::string& name);
boost::unit_test::precondition needs_outside_data(const std::string& name);

}  // namespace tm1flow::test
