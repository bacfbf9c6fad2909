#include "async/stop.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <tm1flow/error.hpp>

namespace tm1flow::async {
namespace {

// Dropping the result disarms it, even if the timer has already fired.
std::shared_ptr<void> stop_after(const any_io_executor& strand, clock::duration time, std::stop_source stop) {
  auto timer = std::make_shared<asio::steady_timer>(strand, time);
  timer->async_wait([armed = std::weak_ptr(timer), stop = std::move(stop)](boost::system::error_code) {
    if (!armed.expired()) stop.request_stop();
  });
  return timer;
}

}  // namespace

void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw error(errc::cancelled, "cancelled");
}

awaitable<void> sleep(clock::duration time, std::stop_token stop) {
  if (stop.stop_requested()) co_return;
  asio::steady_timer timer(co_await asio::this_coro::executor, time);
  const std::stop_callback wake(stop, [&] { timer.cancel(); });
  boost::system::error_code woken_early;
  co_await timer.async_wait(asio::redirect_error(asio::use_awaitable, woken_early));
}

deadline::deadline(const any_io_executor& strand, const std::stop_token& parent, clock::duration limit)
    : alarm_(limit > clock::duration::zero() ? stop_after(strand, limit, stop_) : nullptr),
      on_parent_stop_(parent, [this] { parent_stopped_first_ = stop_.request_stop(); }) {}

grace_period::grace_period(const any_io_executor& strand, const std::stop_token& parent,
                           clock::duration length)
    : on_parent_stop_(parent, [this, &strand, length] { alarm_ = stop_after(strand, length, stop_); }) {}

}  // namespace tm1flow::async
