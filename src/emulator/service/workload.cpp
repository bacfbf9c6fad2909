#include "emulator/service/workload.hpp"

#include <algorithm>
#include <variant>

#include "text/names.hpp"

namespace tm1flow::emulator::service {

workload::workload(http::listener& timers, const options& settings)
    : timers_(timers), settings_(settings), cores_(timers, settings.model.value_or(server_model())) {}

workload::ticket workload::start(job added) {
  const bool is_delayed = added.what == kind::query && settings_.query_time.count() != 0;
  std::unique_lock lock(mutex_);
  tally& counted = tally_of(added);
  ++counted.started;
  counted.most_running = std::max(counted.most_running, ++counted.running);
  const ticket id = ++last_ticket_;
  running_.emplace(id, running{std::move(added), std::chrono::steady_clock::now()});
  lock.unlock();
  if (is_delayed) {
    advance_after(id, settings_.query_time);
  } else {
    advance(id);
  }
  return id;
}

bool workload::is_held(const job& waiting) const {
  return waiting.what == kind::query
             ? holds_queries_
             : waiting.what == kind::process && locked_.contains(text::fold(waiting.object));
}

void workload::advance_after(ticket id, server_model::time delay) {
  timers_.after(std::chrono::ceil<std::chrono::microseconds>(delay), [this, id] { advance(id); });
}

void workload::advance(ticket id) {
  std::unique_lock lock(mutex_);
  const auto found = running_.find(id);
  if (found == running_.end() || found->second.cancellation) return;
  running& current = found->second;
  current.is_parked = !current.has_begun && is_held(current.job);
  if (current.is_parked) return;
  current.has_begun = current.is_stepping = true;
  lock.unlock();
  resources::progress next = current.job.steps();
  lock.lock();
  current.is_stepping = false;
  if (auto* reply = std::get_if<http::response>(&next)) {
    // A cancellation that came during the last step came too late.
    current.cancellation.reset();
    return end(id, std::move(*reply), lock);
  }
  if (current.cancellation) return stop(id, lock);
  const auto wanted = std::get<resources::pause>(next);
  if (wanted.work.count() == 0) return advance_after(id, wanted.idle);
  cores_.work(id, wanted.work, [this, id, idle = wanted.idle] { advance_after(id, idle); });
}

void workload::end(ticket id, http::response reply, std::unique_lock<std::mutex>& lock) {
  auto ended = running_.extract(id);
  // Counted out before the client can hear of it and start the next one.
  tally& counted = tally_of(ended.mapped().job);
  --counted.running;
  if (ended.mapped().cancellation) ++counted.cancelled;
  lock.unlock();
  ended.mapped().job.finish(std::move(reply));
}

void workload::stop(ticket id, std::unique_lock<std::mutex>& lock) {
  cores_.abandon(id);
  if (settings_.cancel_time.count() == 0) return end(id, *running_.at(id).cancellation, lock);
  timers_.after(settings_.cancel_time, [this, id] {
    std::unique_lock later(mutex_);
    end(id, *running_.at(id).cancellation, later);
  });
}

void workload::cancel(ticket id, http::response reply) {
  std::unique_lock lock(mutex_);
  const auto found = running_.find(id);
  if (found == running_.end() || found->second.cancellation) return;
  found->second.cancellation = std::move(reply);
  if (!found->second.is_stepping) stop(id, lock);
}

void workload::release_parked() {
  for (auto& [id, waiting] : running_) {
    if (waiting.is_parked && !is_held(waiting.job)) {
      waiting.is_parked = false;
      advance_after(id, {});
    }
  }
}

void workload::hold_queries(bool held) {
  const std::lock_guard lock(mutex_);
  holds_queries_ = held;
  release_parked();
}

void workload::lock_process(const std::string& name, bool locked) {
  const std::lock_guard lock(mutex_);
  locked_.erase(text::fold(name));
  if (locked) locked_.insert(text::fold(name));
  release_parked();
}

std::vector<resources::activity> workload::activities() const {
  using state = resources::activity::state;
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  std::vector<resources::activity> result;
  result.reserve(running_.size());
  for (const auto& [id, r] : running_) {
    const state doing = r.cancellation ? state::cancelling : (r.is_parked ? state::waiting : state::running);
    result.push_back({id, r.job.login, r.job.function, r.job.object, doing,
                      std::chrono::floor<std::chrono::seconds>(now - r.started)});
  }
  return result;
}

void workload::add_counts(counts& totals) const {
  const std::lock_guard lock(mutex_);
  const auto& [other, queries, processes] = tallies_;
  totals.queries = queries.started;
  totals.cancelled_queries = queries.cancelled;
  totals.running_queries = queries.running;
  totals.most_running_queries = queries.most_running;
  totals.processes = processes.started;
  totals.cancelled_processes = processes.cancelled;
  totals.running_processes = processes.running;
  totals.most_running_processes = processes.most_running;
}

}  // namespace tm1flow::emulator::service
