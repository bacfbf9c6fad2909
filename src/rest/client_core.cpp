#include "rest/client_core.hpp"

#include <algorithm>
#include <stop_token>
#include <thread>

#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

#include "async/hop.hpp"
#include "async/stop.hpp"
#include "base/failure.hpp"
#include "text/wording.hpp"

namespace tm1flow::rest {

// More threads than a small machine has cores, since some of them wait for the disk.
class client_core::own_workers : public asio::thread_pool {
 public:
  own_workers() : thread_pool(std::clamp(std::thread::hardware_concurrency(), 4U, 16U)) {}
};

client_core::client_core(const any_io_executor& executor, client_config config, any_io_executor workers)
    : own_workers_(workers ? nullptr : std::make_unique<own_workers>()),
      strand_(asio::make_strand(executor)),
      workers_(workers ? std::move(workers) : own_workers_->get_executor()),
      sessions_(strand_, workers_, std::move(config)),
      in_flight_(sessions_.config().max_in_flight),
      calls_(strand_) {}

client_core::~client_core() = default;

std::shared_ptr<client_core> client_core::of(const client& tm1) {
  if (!tm1.core_) throw error(errc::closed, "the client has been moved from");
  return tm1.core_;
}

awaitable<void> client_core::call(const std::stop_source& stop, awaitable<void> work) {
  return async::cross(strand_, stop, admit(stop, std::move(work)));
}

awaitable<void> client_core::admit(std::stop_source stop, awaitable<void> work) {
  if (closing_) throw error(errc::closed, "the client is closed");
  const auto running = calls_.hold();
  const std::stop_callback cancel(cancel_calls_.get_token(), [&] { stop.request_stop(); });
  try {
    co_await std::move(work);
  } catch (const std::exception&) {
    throw current_error();
  }
}

awaitable<void> client_core::serve(client_core& home, std::function<awaitable<void>(std::stop_token)> work,
                                   std::stop_token stop) {
  if (&home == this) co_return co_await work(stop);
  const std::stop_source own;
  const std::stop_callback pass_on(stop, [&] { asio::post(strand_, [own] { own.request_stop(); }); });
  co_await call(own, work(own.get_token()));
}

void client_core::clean_up(awaitable<void> work) {
  async::detach(strand_, track(shared_from_this(), std::move(work)));
}

awaitable<void> client_core::track(std::shared_ptr<client_core> self, awaitable<void> work) {
  const auto running = self->calls_.hold();
  co_await std::move(work);
}

awaitable<void> client_core::close() {
  return async::cross(strand_, cancel_calls_, drain(shared_from_this(), false));
}

void client_core::abandon() {
  if (!closed_) async::detach(strand_, drain(shared_from_this(), true));
}

awaitable<void> client_core::drain(std::shared_ptr<client_core> self, bool cancel_calls) {
  self->closing_ = true;
  if (cancel_calls) self->cancel_calls_.request_stop();
  const auto turn = co_await self->closing_turn_.acquire(std::stop_token());
  co_await self->calls_.join();
  co_await self->sessions_.close();
  self->closed_ = true;
}

awaitable<async::semaphore::permit> client_core::wait_for_turn(std::stop_token stop) {
  const client_config& config = sessions_.config();
  const async::deadline limit(strand_, stop, config.timeout);
  try {
    co_return co_await in_flight_.acquire(limit.token());
  } catch (const error&) {
    if (!limit.expired()) throw;
    throw error(errc::timeout, "all " + std::to_string(config.max_in_flight) +
                                   " places of max_in_flight stayed taken for " +
                                   text::seconds_text(config.timeout));
  }
}

}  // namespace tm1flow::rest
