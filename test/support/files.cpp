#include "support/files.hpp"

#include <fstream>
#include <iostream>
#include <random>
#include <set>
#include <sstream>

namespace fs = std::filesystem;

std::ostream& tm1flow::operator<<(std::ostream& out, errc code) {
  return out << to_string(code);
}

namespace tm1flow::test {

scratch_folder::scratch_folder() {
  std::random_device random;
  do {
    path = fs::temp_directory_path() / ("tm1flow-test-" + std::to_string(random()));
  } while (!fs::create_directory(path));
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

fs::path scratch_folder::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((path / name).parent_path());
  std::ofstream(path / name, std::ios::binary) << bytes;
  return path / name;
}

std::string read_file(const fs::path& file) {
  const std::ifstream in(file, std::ios::binary);
  BOOST_REQUIRE_MESSAGE(in.is_open(), "cannot open " << file);
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return bytes.str();
}

std::string list_files(const fs::path& folder) {
  if (!fs::exists(folder)) return {};
  std::set<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.insert(entry.path().lexically_relative(folder).string());
  }
  std::string list;
  for (const auto& name : names) list += name + '\n';
  return list;
}

std::vector<lines> parse_csv(std::string_view text, char delimiter) {
  std::vector<lines> rows;
  lines row(1);
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"' && quoted && text.substr(i + 1).starts_with('"')) {
      row.back() += text[i++];
    } else if (c == '"') {
      quoted = !quoted;
    } else if (!quoted && c == delimiter) {
      row.emplace_back();
    } else if (!quoted && c == '\n') {
      rows.push_back(std::exchange(row, lines(1)));
    } else if (quoted || c != '\r') {
      row.back() += c;
    }
  }
  if (row != lines(1)) rows.push_back(row);
  return rows;
}

error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const error& failure) {
    return failure;
  }
  throw std::logic_error("no error was thrown");
}

boost::test_tools::assertion_result mentions(std::string_view text, std::string_view part) {
  boost::test_tools::assertion_result result(text.find(part) != std::string_view::npos);
  result.message() << '"' << part << "\" is not in: " << text;
  return result;
}

boost::test_tools::assertion_result is_error(const error& failure, errc code, std::string_view part) {
  boost::test_tools::assertion_result result(failure.code() == code && mentions(failure.what(), part));
  result.message() << "expected " << code << " with \"" << part << "\", got " << failure.code() << ": "
                   << failure.what();
  return result;
}

fs::path outside_data(const std::string& name) {
  return fs::path(TM1FLOW_OUTSIDE_DATA) / name;
}

boost::unit_test::precondition needs_outside_data(const std::string& name) {
  return boost::unit_test::precondition([name](boost::unit_test::test_unit_id) {
    const bool present = fs::exists(outside_data(name));
    if (!present) std::cout << "SKIPPED for lack of " << outside_data(name) << '\n';
    return boost::test_tools::assertion_result(present);
  });
}

}  // namespace tm1flow::test
