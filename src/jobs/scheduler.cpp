#include "jobs/scheduler.hpp"

#include <chrono>
#include <stop_token>

#include "async/stop.hpp"
#include "base/failure.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {
namespace {

class scheduler {
 public:
  scheduler(rest::client_core& core, const slicing_options& options, slice_attempt attempt,
            slice_sequel sequel, std::stop_token stop)
      : core_(core),
        sessions_(core.tm1().sessions),
        options_(options),
        attempt_(std::move(attempt)),
        sequel_(std::move(sequel)),
        stop_(std::move(stop)),
        running_(sessions_.strand()) {}

  awaitable<void> run(std::span<slice_report> slices) {
    return async::finally(start_all(slices), running_.join());
  }

 private:
  using permit = async::semaphore::permit;

  awaitable<void> start_all(std::span<slice_report> slices) {
    const std::stop_callback on_cancel(stop_, [this] { no_more_.request_stop(); });
    async::semaphore workers(options_.max_workers);
    try {
      for (; !slices.empty(); slices = slices.subspan(1)) {
        // The job's own permit first, so that a job never holds more of the client's than it can use.
        auto worker = co_await workers.acquire(no_more_.get_token());
        auto place = co_await core_.in_flight().acquire(no_more_.get_token());
        async::throw_if_stopped(no_more_.get_token());
        running_.spawn(run_one(slices.front(), std::move(worker), std::move(place)));
      }
    } catch (const error&) {
      for (slice_report& slice : slices) {
        slice.status = stop_.stop_requested() ? run_status::cancelled : run_status::skipped;
      }
    }
  }

  awaitable<void> run_one(slice_report& slice, [[maybe_unused]] permit worker,
                          [[maybe_unused]] permit place) {
    slice.started = std::chrono::system_clock::now();
    const auto started = clock::now();
    const async::deadline limit(sessions_.strand(), stop_, options_.slice_timeout);
    const auto attempt = [&] {
      ++slice.attempts;
      return attempt_(slice, limit.token());
    };
    try {
      co_await sessions_.retry(attempt, limit.token());
      slice.status = run_status::succeeded;
    } catch (const std::exception&) {
      record_failure(slice, blaming_timeout(current_error(), limit, options_));
    }
    if (sequel_) co_await sequel_(slice);
    if (slice.error && (options_.fail_fast || session::dooms_other_work(*slice.error))) {
      no_more_.request_stop();
    }
    slice.elapsed = clock::now() - started;
  }

  rest::client_core& core_;
  session::pool& sessions_;
  const slicing_options& options_;
  slice_attempt attempt_;
  slice_sequel sequel_;
  std::stop_token stop_;
  std::stop_source no_more_;
  async::task_group running_;
};

}  // namespace

void record_failure(slice_report& slice, const error& failure) {
  slice.error = failure;
  slice.status = status_after(failure);
}

error blaming_timeout(const error& failure, const async::deadline& limit, const slicing_options& options) {
  if (!limit.expired()) return failure;
  const std::string cause = "stopped after its slice_timeout of " + text::seconds_text(options.slice_timeout);
  return failure.code() == errc::cancelled ? error(errc::timeout, cause) : with_place(cause + ": ", failure);
}

awaitable<void> run_slices(rest::client_core& core, const slicing_options& options,
                           std::span<slice_report> slices, slice_attempt attempt, std::stop_token stop,
                           slice_sequel sequel) {
  scheduler one(core, options, std::move(attempt), std::move(sequel), std::move(stop));
  co_await one.run(slices);
}

}  // namespace tm1flow::jobs
