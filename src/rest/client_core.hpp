#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>

#include <tm1flow/client.hpp>

#include "rest/metadata.hpp"

namespace tm1flow::rest {

/// What a client and its running calls share. Only `call`, `serve`, `close` and `clean_up` may be used off
/// the strand.
class client_core : public std::enable_shared_from_this<client_core> {
 public:
  client_core(const any_io_executor& executor, client_config config, any_io_executor workers);
  client_core(const client_core&) = delete;
  client_core& operator=(const client_core&) = delete;
  ~client_core();

  /// Throws `errc::closed` for a client that has been moved from.
  static std::shared_ptr<client_core> of(const client& tm1);

  /// Runs `work` on the strand as one public call. The caller's cancellation and the client's end both stop
  /// `stop`, and whatever `work` throws comes out as a `tm1flow::error`.
  awaitable<void> call(const std::stop_source& stop, awaitable<void> work);
  /// Runs `work` on the strand for a job that runs on the strand of `home`, which may be this client.
  awaitable<void> serve(client_core& home, std::function<awaitable<void>(std::stop_token)> work,
                        std::stop_token stop);
  /// Runs `work` on the strand in the background. `close` waits for it.
  void clean_up(awaitable<void> work);
  awaitable<void> close();
  /// Cancels all calls and closes, in the background.
  void abandon();

  service tm1() { return {sessions_, workers_}; }
  /// The cap on work in flight over all jobs.
  async::semaphore& in_flight() { return in_flight_; }
  /// A place under that cap for a single query or request, within the client's `timeout`.
  awaitable<async::semaphore::permit> wait_for_turn(std::stop_token stop);

 private:
  class own_workers;

  awaitable<void> admit(std::stop_source stop, awaitable<void> work);
  static awaitable<void> track(std::shared_ptr<client_core> self, awaitable<void> work);
  static awaitable<void> drain(std::shared_ptr<client_core> self, bool cancel_calls);

  std::unique_ptr<own_workers> own_workers_;
  any_io_executor strand_;
  any_io_executor workers_;
  session::pool sessions_;
  async::semaphore in_flight_;
  async::task_group calls_;
  async::semaphore closing_turn_{1};
  std::stop_source cancel_calls_;
  bool closing_ = false;
  std::atomic<bool> closed_ = false;
};

}  // namespace tm1flow::rest
