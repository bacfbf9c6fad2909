#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

namespace tm1flow {

/// What to read of a query's result.
struct query_options {
  query_options() = default;

  /// Leave out empty cells, zeros and empty text.
  bool skip_zeros = false;
  bool skip_consolidated_cells = false;
  bool skip_rule_derived_cells = false;

  /// Empty means the base data.
  std::string sandbox_name;

  /// Column name to alias attribute. Other columns, and elements without that alias, have principal names.
  std::map<std::string, std::string> aliases;
  /// Fail if the MDX names a member that does not exist. A server may otherwise leave it out silently.
  bool check_names = true;

  /// Bytes of tuples that one axis keeps in memory. The rest go to a file without a name.
  std::size_t axis_memory_budget = std::size_t{4} << 20;
  /// Where that file is. Empty means the system's directory for temporary files.
  std::filesystem::path spill_directory;
};

}  // namespace tm1flow
