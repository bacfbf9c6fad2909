#pragma once

#include <optional>
#include <string>

#include <tm1flow/client.hpp>
#include <tm1flow/job_options.hpp>
#include <tm1flow/plan.hpp>
#include <tm1flow/report.hpp>

namespace tm1flow {

/// A cube to itself or to another, on the same server or another.
struct copy_job : transfer_options, source_options, target_options {
  copy_job() = default;

  /// The sandbox to write, or empty for the base data. Unset means `sandbox_name`, which is also read.
  std::optional<std::string> target_sandbox_name;
};

// These have the same contracts as for an `export_job`. With two clients, slices count towards the
// `max_in_flight` of `source`, and closing either one ends the job's work on it.

void validate(const copy_job& job);
boost::asio::awaitable<job_plan> plan(client& tm1, copy_job job);
boost::asio::awaitable<job_plan> plan(client& source, client& target, copy_job job);
boost::asio::awaitable<report> run(client& tm1, copy_job job);
boost::asio::awaitable<report> run(client& source, client& target, copy_job job);

}  // namespace tm1flow
