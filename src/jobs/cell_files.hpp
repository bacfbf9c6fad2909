#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "write/unit.hpp"

namespace tm1flow::jobs {

// The CSV files in which a job keeps cells that its target may not have. Both can be imported. Everything
// blocks.

/// Lists rejected rows: an element for each dimension, `Value`, `Reason` and `Source`. Any thread may use it.
class rejects_file {
 public:
  /// Nothing is created yet. `cube` must outlive it.
  rejects_file(const model::cube_model& cube, std::filesystem::path path)
      : cube_(cube), path_(std::move(path)) {}

  static std::string line_for(std::span<const std::string> elements, const value& content,
                              const std::string& reason, const std::string& place);

  void create();
  /// Adds lines, and syncs them to disk.
  void add(const stage::spool& lines);
  /// Empty unless it has rows.
  std::filesystem::path path_if_used() const { return is_used_ ? path_ : std::filesystem::path(); }

 private:
  const model::cube_model& cube_;
  std::filesystem::path path_;
  std::mutex mutex_;
  std::optional<os::growing_file> file_;
  bool is_used_ = false;
};

/// Every cell of a unit, in a file that appears whole or not at all.
void save_cells(const model::cube_model& cube, const write::unit& cells, const std::filesystem::path& path);

/// A new name for a file about `cube`.
std::filesystem::path new_file_in(const std::filesystem::path& folder, const model::cube_model& cube);

}  // namespace tm1flow::jobs
