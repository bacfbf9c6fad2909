#include "jobs/job_run.hpp"

#include <chrono>

#include "async/hop.hpp"

namespace tm1flow::jobs {
namespace {

awaitable<void> carry_out(job_run& job, job_plan* planned, std::stop_token stop) {
  co_await job.prepare(stop);
  if (planned == nullptr) co_return co_await job.execute(stop);

  for (const slice_report& slice : job.done.slices) {
    slice_plan& added = planned->slices.emplace_back();
    added.parameters = slice.parameters;
    added.file = slice.file;
    added.group = planned->groups++;
  }
  co_await job.describe(*planned, stop);
  planned->warnings = job.done.warnings;
}

// Closing a large scratch file, or freeing a large table, takes long enough to hold up the strand.
awaitable<void> put_away(rest::client_core& core, std::unique_ptr<job_run>& job, report& done) {
  done = std::move(job->done);
  co_await async::offload(core.tm1().workers, [&] { job.reset(); });
}

awaitable<void> work(rest::client_core& core, const job_maker& make, report& done, job_plan* planned,
                     std::stop_token stop) {
  std::unique_ptr<job_run> job = make();
  co_await async::finally(carry_out(*job, planned, stop), put_away(core, job, done));
}

}  // namespace

awaitable<report> run_job(std::shared_ptr<rest::client_core> core, job_maker make) {
  const auto started = std::chrono::system_clock::now();
  const auto steady_start = clock::now();
  report done;
  const std::stop_source stop;
  co_await core->call(stop, work(*core, make, done, nullptr, stop.get_token()));
  done.started = started;
  done.elapsed = clock::now() - steady_start;
  co_return done;
}

awaitable<job_plan> plan_job(std::shared_ptr<rest::client_core> core, job_maker make) {
  job_plan planned;
  report unused;
  const std::stop_source stop;
  co_await core->call(stop, work(*core, make, unused, &planned, stop.get_token()));
  co_return planned;
}

std::string problem_in(const std::function<void()>& step) {
  try {
    step();
  } catch (const error& failure) {
    if (failure.code() != errc::bad_data && failure.code() != errc::file) throw;
    return failure.what();
  }
  return {};
}

}  // namespace tm1flow::jobs
