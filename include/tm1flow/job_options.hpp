#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tm1flow/mapping.hpp>
#include <tm1flow/query_options.hpp>

namespace tm1flow {

// The options that several kinds of job have.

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
  /// A slice that takes longer to read, or to write, is stopped, on the server too. Zero is no limit.
  std::chrono::milliseconds slice_timeout{0};
};

/// Any job that moves cells.
struct transfer_options : slicing_options, mapping_options {
  transfer_options() = default;

  /// True reads and writes cubes through files, which needs admin rights, and false does neither. Unset reads
  /// JSON, and writes through a file if the account may.
  std::optional<bool> use_blob;
  /// Bytes of rows that the job keeps in memory until they are written. The rest go to `spill_directory`.
  std::size_t staging_memory_budget = std::size_t{64} << 20;
  /// The longest body of a REST write. It shrinks when the server answers 413.
  std::size_t max_batch_bytes = std::size_t{1} << 20;
  /// For rejected rows, and for cells that may not have been written.
  std::filesystem::path state_directory = ".tm1flow";
};

/// A job that reads a cube. Set one of the first three.
struct source_options : query_options {
  source_options() = default;

  /// The query. `$Period` and `${Cost Center}` stand for the slice's elements, and `$$` for a dollar sign.
  std::string data_mdx_template;
  /// For a job without sets: a query in which `$` has no meaning.
  std::string data_mdx;
  /// For a job without sets: such queries, each of which is a slice with the parameter `Query`, from 1.
  std::vector<std::string> data_mdx_list;

  /// As the last step, empty the source cells that have been delivered. A copy then also skips zeros, and an
  /// export replaces no file.
  bool clear_source = false;
  /// Narrows that to these sets, at most one for each dimension.
  std::vector<std::string> source_clear_set_mdx_list;
};

/// A job that writes a cube.
struct target_options {
  target_options() = default;

  /// A copy may leave it empty, for the cube that it reads.
  std::string target_cube_name;

  // A clear has at most one set for each dimension. It covers their leaves, and all leaves of the others.

  /// Cleared with each slice, even an empty one. The sets may hold placeholders.
  std::vector<std::string> clear_param_templates;
  /// Cleared once, which makes the whole job one commit group.
  std::vector<std::string> target_clear_set_mdx_list;
  /// Clear even if the whole job has no value to write.
  bool allow_empty_source = false;

  /// Add numbers to the stored ones.
  bool increment = false;
  /// Read the target back, and compare.
  bool verify = false;
  /// Switch the cube's transaction log off for the job, and restore it. It is off for every user meanwhile.
  bool deactivate_transaction_log = false;

  /// Reject a row whose element is unknown, unmapped or a consolidation, instead of failing its slice.
  bool check_missing_elements = false;
  /// Narrows that to these dimensions.
  std::vector<std::string> dimensions_to_check;
  /// Dimension, and the leaf that takes the place of such an element.
  name_pairs fallback_elements;
  /// Fail after all where there is no fallback.
  bool raise_error_if_missing_found = false;
  /// Reject a cell that the server will not let be written, such as one that a rule calculates.
  bool skip_non_updateable = false;
  /// Where rejected rows are listed. Empty means a new file below `state_directory`, if there are any.
  std::filesystem::path rejects_file;
};

}  // namespace tm1flow
