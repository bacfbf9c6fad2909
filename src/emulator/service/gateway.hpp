#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "emulator/http/listener.hpp"

namespace tm1flow::emulator::service {

/// What stands between a client and the server: the fault hook, recurring faults, and a gateway's limits.
class gateway {
 public:
  using fault_hook = std::function<fault(const request&)>;
  using completion = std::function<void(http::response)>;

  gateway(const options& settings, http::listener& timers, std::function<void()> expire_sessions)
      : settings_(settings),
        timers_(timers),
        expire_sessions_(std::move(expire_sessions)),
        matches_(settings.faults.size()) {}

  void set_hook(fault_hook hook);
  /// Gives the way to answer the request, or nothing if it has been dealt with and is not to run. Throws what
  /// the hook throws.
  completion pass(const http::request& source, const http::responder& send);

 private:
  fault choose_fault(const http::request& source);
  completion limit_time(completion answer, const http::responder& send);

  const options& settings_;
  http::listener& timers_;
  std::function<void()> expire_sessions_;
  /// Recursive, because a hook may replace itself.
  std::recursive_mutex mutex_;
  std::shared_ptr<fault_hook> hook_;
  /// For each recurring fault, how many requests have matched it.
  std::vector<std::size_t> matches_;
};

}  // namespace tm1flow::emulator::service
