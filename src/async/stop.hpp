#pragma once

#include <functional>
#include <memory>

#include "async/asio.hpp"

namespace tm1flow::async {

/// Throws `errc::cancelled`.
void throw_if_stopped(const std::stop_token& stop);

/// Returns early, without throwing, when stopped.
awaitable<void> sleep(clock::duration time, std::stop_token stop);

/// A token that follows its parent, and also stops after `limit`. A zero limit is none.
class deadline {
 public:
  deadline(const any_io_executor& strand, const std::stop_token& parent, clock::duration limit);

  std::stop_token token() const { return stop_.get_token(); }
  /// Whether it was the limit that stopped the token.
  bool expired() const { return stop_.stop_requested() && !parent_stopped_first_; }

 private:
  std::stop_source stop_;
  bool parent_stopped_first_ = false;
  std::shared_ptr<void> alarm_;
  std::stop_callback<std::function<void()>> on_parent_stop_;
};

/// A token that stops a while after its parent: time in which to learn what a cancelled request left behind.
class grace_period {
 public:
  /// `strand` must outlive it.
  grace_period(const any_io_executor& strand, const std::stop_token& parent, clock::duration length);

  std::stop_token token() const { return stop_.get_token(); }

 private:
  std::stop_source stop_;
  std::shared_ptr<void> alarm_;
  std::stop_callback<std::function<void()>> on_parent_stop_;
};

}  // namespace tm1flow::async
