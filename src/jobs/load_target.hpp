#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "jobs/clear_sets.hpp"
#include "jobs/commit_groups.hpp"
#include "jobs/cube_access.hpp"
#include "rest/client_core.hpp"

namespace tm1flow::jobs {

/// The clears of a job that writes a cube, checked as far as they can be without a server.
struct target_clears {
  /// Also checks the other `options`. Throws `errc::invalid_argument`.
  target_clears(const target_options& options, const std::vector<std::string>& placeholders);

  clear_sets per_slice;
  clear_sets job_wide;
};

/// What is known of the cube that a job writes, before any row is read.
class load_target {
 public:
  /// `context` is of the client `server`, and `home` the client on whose strand the job runs. All must
  /// outlive it.
  load_target(rest::client_core& home, rest::client_core& server, rest::query_context& context,
              const transfer_options& job, const target_options& options, stage::spool_space& space,
              const std::vector<std::string>& placeholders);

  /// Reads the cube's dimensions, and evaluates the clears.
  awaitable<void> describe(std::string cube_name, std::span<const slice_report> slices, std::stop_token stop);
  /// After `describe`, and once `mapping` is prepared.
  awaitable<void> form_groups(std::span<const slice_report> slices, slice_reach& reach,
                              const transform::job_mapping& mapping);
  void add_to(job_plan& planned) const;

  /// Runs `work` where the server's client needs it to run.
  awaitable<void> on_server(std::function<awaitable<void>(std::stop_token)> work, std::stop_token stop) {
    return server_.serve(home_, std::move(work), std::move(stop));
  }

  const model::cube_model& cube() const { return cube_; }
  const transform::cube_rules& rules() const { return *rules_; }
  write::destination& destination() { return *destination_; }
  const commit_groups& groups() const { return *groups_; }
  bool has_clear() const { return !clears_.per_slice.empty() || !clears_.job_wide.empty(); }
  /// Those of some slices, and of the job.
  std::vector<model::area> clears_of(std::span<const std::size_t> slices) const;

 private:
  awaitable<void> read_model(const std::string& cube_name, std::span<const slice_report> slices,
                             std::stop_token stop);

  rest::client_core& home_;
  rest::client_core& server_;
  rest::query_context& context_;
  const transfer_options& job_;
  const target_options& options_;
  stage::spool_space& space_;
  target_clears clears_;

  model::cube_model cube_;
  std::optional<transform::cube_rules> rules_;
  std::optional<write::destination> destination_;
  std::vector<model::area> slice_areas_;
  std::optional<model::area> job_area_;
  std::optional<commit_groups> groups_;
};

}  // namespace tm1flow::jobs
