#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "jobs/cell_files.hpp"
#include "jobs/load_target.hpp"
#include "jobs/scheduler.hpp"
#include "transform/steps.hpp"

namespace tm1flow::jobs {

/// A slice's rows, from when they are read until they are written.
struct staged_slice {
  staged_slice(const stage::row_format& format, stage::spool_space& space, std::size_t workers)
      : rows(format, space, workers), reject_lines(space) {}

  stage::staged_rows rows;
  stage::spool reject_lines;
  tally rejected;
};

/// The way of one attempt's rows from their source to the stage. It is used on workers.
class slice_intake {
 public:
  /// `last_step` may be null.
  slice_intake(std::string label, transform::job_mapping& mapping, load_target& target,
               const stage::row_format& format, transform::slice_bounds bounds,
               transform::step_ptr last_step);

  transform::reading& source() { return source_; }
  transform::receiver& first() { return *first_; }
  /// After `first` is closed.
  std::unique_ptr<staged_slice> finish();

 private:
  transform::reading source_;
  std::unique_ptr<staged_slice> staged_;
  transform::cube_sink sink_;
  transform::pipeline steps_;
  transform::receiver* first_ = nullptr;
};

/// Stages a job's slices, and commits each group as soon as it is whole.
class cube_load {
 public:
  struct source_facts {
    /// Whether two slices can bring one source cell under different coordinates, or two under the same.
    bool needs_origins = false;
    stage::same_origin origins = stage::same_origin::is_accident;
    /// Writing may change the source, so that a second run would not give the same.
    bool is_changed_by_writes = false;
    /// For `written`.
    bool keeps_written_cells = false;
  };
  /// One try at reading a slice into `intake`. It fills in what was read.
  using slice_reader =
      std::function<awaitable<void>(slice_report&, std::optional<slice_intake>& intake, std::stop_token)>;

  /// After `target` has formed its groups. All references must outlive it.
  cube_load(rest::client_core& home, load_target& target, transform::job_mapping& mapping,
            const transfer_options& job, const target_options& options, source_facts facts, report& done);

  /// Makes the intake of an attempt.
  slice_intake& open(std::optional<slice_intake>& intake, const slice_report& slice, std::string label,
                     std::vector<transform::slice_element> elements, transform::step_ptr last_step = nullptr);
  std::size_t index_of(const slice_report& slice) const {
    return static_cast<std::size_t>(&slice - done_.slices.data());
  }

  /// Throws only before any slice has started.
  awaitable<void> run(slice_reader read, std::stop_token stop);
  /// After `run`: the cells of every group whose write began.
  write::unit written() const;

 private:
  struct group_state {
    std::size_t unread = 0;
    /// A member that failed to stage.
    const slice_report* culprit = nullptr;
    bool is_settled = false;
  };

  awaitable<void> run_all(const slice_reader& read);
  awaitable<void> stage_slice(const slice_reader& read, slice_report& slice, std::stop_token stop);
  awaitable<void> after_staging(slice_report& slice);
  bool has_values(std::size_t group) const;
  awaitable<void> commit(std::size_t group);
  awaitable<void> write_unit(std::size_t group, write::unit& cells, std::filesystem::path& saved,
                             std::stop_token stop);
  void account(std::size_t group, const write::unit& cells, const write::outcome& result);
  awaitable<void> commit_empty_groups();
  void fail(std::size_t group, const error& failure, const std::filesystem::path& saved = {});
  void abandon(std::size_t group);

  rest::client_core& home_;
  load_target& target_;
  transform::job_mapping& mapping_;
  const transfer_options& job_;
  const target_options& options_;
  source_facts facts_;
  report& done_;
  std::stop_token stop_;

  stage::row_format format_;
  rejects_file rejects_;
  std::vector<std::unique_ptr<staged_slice>> staged_;
  std::vector<group_state> groups_;
  /// Groups that would only clear wait until some other group shows that the source is not simply missing.
  std::vector<std::size_t> empty_groups_;
  bool has_any_value_ = false;
};

}  // namespace tm1flow::jobs
