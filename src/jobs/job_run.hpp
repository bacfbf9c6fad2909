#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include <tm1flow/plan.hpp>
#include <tm1flow/report.hpp>

#include "rest/client_core.hpp"

namespace tm1flow::jobs {

/// One job of any kind, on the strand of its client.
class job_run {
 public:
  virtual ~job_run() = default;

  /// Learns all that must be known before the first slice, and changes nothing. It fills in the slices and
  /// warnings.
  virtual awaitable<void> prepare(std::stop_token stop) = 0;
  /// After `prepare`, one of these two.
  virtual awaitable<void> describe(job_plan& planned, std::stop_token stop) = 0;
  virtual awaitable<void> execute(std::stop_token stop) = 0;

  report done;
};

/// Makes the job, and throws if it is not valid.
using job_maker = std::function<std::unique_ptr<job_run>()>;

awaitable<report> run_job(std::shared_ptr<rest::client_core> core, job_maker make);
awaitable<job_plan> plan_job(std::shared_ptr<rest::client_core> core, job_maker make);

/// Calls `step`, and gives the message of any `errc::bad_data` from it.
std::string problem_in(const std::function<void()>& step);

}  // namespace tm1flow::jobs
