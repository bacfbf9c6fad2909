#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "emulator/http/listener.hpp"

namespace tm1flow::emulator::service {

/// The processors of the server model. Work that outnumbers them shares them evenly, on one timer.
class cores {
 public:
  cores(http::listener& timers, const server_model& model) : timers_(timers), model_(model) {}

  /// Calls `done` on one of the listener's threads, never inside this call. Each `id` has one piece at a
  /// time.
  void work(std::uint64_t id, server_model::time amount, std::function<void()> done);
  /// Drops a piece that has not ended.
  void abandon(std::uint64_t id);

 private:
  using clock = std::chrono::steady_clock;

  struct piece {
    std::uint64_t id;
    std::function<void()> done;
  };

  double speed() const;
  void catch_up();
  void set_alarm();
  void on_alarm(std::uint64_t alarm);

  http::listener& timers_;
  server_model model_;
  std::mutex mutex_;
  /// How much work a piece that had been there from the start would have had by `updated_`.
  server_model::time progress_{0};
  clock::time_point updated_;
  /// By the progress at which each ends.
  std::multimap<server_model::time, piece> pieces_;
  std::uint64_t last_alarm_ = 0;
};

}  // namespace tm1flow::emulator::service
