#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "emulator/http/listener.hpp"

namespace tm1flow::emulator::service {

/// Where queries spend their running time, on timers, and can be held or cancelled.
class query_gate {
 public:
  using ticket = std::uint64_t;
  /// Must not throw.
  using work = std::function<http::response()>;
  using completion = std::function<void(http::response)>;

  query_gate(http::listener& timers, std::chrono::microseconds query_time)
      : timers_(timers), query_time_(query_time) {}

  /// Runs the query inside this call if nothing delays it. No ticket is zero.
  ticket start(work run, completion finish);
  /// A query that is still waiting never runs or completes. Any other ticket is ignored.
  void cancel(ticket id);
  void hold(bool held);

  void add_counts(counts& totals) const;

 private:
  struct query {
    work run;
    completion finish;
    /// Its time is up, and only a hold keeps it.
    bool is_due = false;
  };

  void release(ticket id);

  http::listener& timers_;
  std::chrono::microseconds query_time_;
  mutable std::mutex mutex_;
  std::map<ticket, query> waiting_;
  bool held_ = false;
  std::size_t started_ = 0;
  std::size_t cancelled_ = 0;
  std::size_t running_ = 0;
  std::size_t most_running_ = 0;
};

}  // namespace tm1flow::emulator::service
