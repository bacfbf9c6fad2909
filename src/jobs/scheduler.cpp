#include "jobs/scheduler.hpp"

#include "async/stop.hpp"
#include "base/failure.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {
namespace {

class scheduler {
 public:
  scheduler(rest::client_core& core, const slicing_options& options, slice_attempt attempt,
            std::stop_token stop)
      : core_(core),
        sessions_(core.tm1().sessions),
        options_(options),
        attempt_(std::move(attempt)),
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
      slice.error = current_error();
      if (limit.expired() && slice.error->code() == errc::cancelled) {
        slice.error = error(errc::timeout, "stopped after its slice_timeout of " +
                                               text::seconds_text(options_.slice_timeout));
      }
      slice.status = status_after(*slice.error);
      if (options_.fail_fast || session::dooms_other_work(*slice.error)) no_more_.request_stop();
    }
    slice.elapsed = clock::now() - started;
  }

  rest::client_core& core_;
  session::pool& sessions_;
  const slicing_options& options_;
  slice_attempt attempt_;
  std::stop_token stop_;
  std::stop_source no_more_;
  async::task_group running_;
};

}  // namespace

awaitable<void> run_slices(rest::client_core& core, const slicing_options& options,
                           std::span<slice_report> slices, slice_attempt attempt, std::stop_token stop) {
  scheduler one(core, options, std::move(attempt), std::move(stop));
  co_await one.run(slices);
}

}  // namespace tm1flow::jobs
