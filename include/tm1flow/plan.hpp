#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tm1flow {

/// The cells that a clear covers: some leaves of these dimensions, and all leaves of the others.
struct clear_area {
  struct part {
    std::string dimension;
    std::size_t leaves = 0;
    /// Up to the first 20.
    std::vector<std::string> elements;
  };

  std::vector<part> parts;
};

struct slice_plan {
  slice_plan() = default;

  /// Dimension and element, in the order of `param_set_mdx_list`.
  std::vector<std::pair<std::string, std::string>> parameters;
  /// The query, unless the job is an import.
  std::string mdx;
  /// What an import reads, or an export writes.
  std::filesystem::path file;
  std::optional<clear_area> clear;
  /// Slices with the same number are written together, or not at all. They count from 0.
  std::size_t group = 0;
  /// Why the slice would fail, as far as its columns show.
  std::string problem;
};

enum class data_path : std::uint8_t { csv, rest, server_file };

/// The enumerator's name.
std::string_view to_string(data_path path);

/// What a job would do.
struct [[nodiscard]] job_plan {
  job_plan() = default;

  data_path read_path = data_path::csv;
  data_path write_path = data_path::csv;
  /// Empty for an export.
  std::string target_cube;
  std::vector<slice_plan> slices;
  /// Cleared once for the whole job.
  std::optional<clear_area> clear;
  std::size_t groups = 0;
  /// Why some slices share a group.
  std::vector<std::string> collisions;
  std::vector<std::string> warnings;
};

std::string to_json(const job_plan& planned);

}  // namespace tm1flow
