#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <tm1flow/emulator.hpp>

#include "emulator/resources/environment.hpp"
#include "emulator/resources/task.hpp"
#include "emulator/service/cores.hpp"

namespace tm1flow::emulator::service {

/// The requests that are running. It takes each through its steps and pauses, and can hold, list and cancel
/// it.
class workload {
 public:
  using ticket = std::uint64_t;
  using completion = std::function<void(http::response)>;
  enum class kind : std::uint8_t { other, query, process };

  struct job {
    kind what;
    resources::login login;
    std::string function;
    /// The process or chore that it runs.
    std::string object;
    /// Must not throw.
    resources::task steps;
    completion finish = {};
  };

  workload(http::listener& timers, const options& settings);

  /// Runs the job inside this call until something delays it.
  ticket start(job added);
  /// The job takes no further step, and ends with `reply`. One that has ended is left alone.
  void cancel(ticket id, http::response reply);

  void hold_queries(bool held);
  void lock_process(const std::string& name, bool locked);

  std::vector<resources::activity> activities() const;
  void add_counts(counts& totals) const;

 private:
  struct running {
    workload::job job;
    std::chrono::steady_clock::time_point started;
    bool has_begun = false;
    /// Only a hold or a lock keeps it from its first step.
    bool is_parked = false;
    bool is_stepping = false;
    std::optional<http::response> cancellation = {};
  };

  struct tally {
    std::size_t started = 0;
    std::size_t cancelled = 0;
    std::size_t running = 0;
    std::size_t most_running = 0;
  };

  tally& tally_of(const job& counted) { return tallies_[static_cast<std::size_t>(counted.what)]; }
  bool is_held(const job& waiting) const;
  void advance(ticket id);
  void advance_after(ticket id, server_model::time delay);
  void stop(ticket id, std::unique_lock<std::mutex>& lock);
  void end(ticket id, http::response reply, std::unique_lock<std::mutex>& lock);
  void release_parked();

  http::listener& timers_;
  const options& settings_;
  cores cores_;
  mutable std::mutex mutex_;
  std::map<ticket, running> running_;
  ticket last_ticket_ = 0;
  bool holds_queries_ = false;
  /// Folded names.
  std::set<std::string> locked_;
  std::array<tally, 3> tallies_;
};

}  // namespace tm1flow::emulator::service
