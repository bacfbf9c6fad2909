#include "emulator/service/query_gate.hpp"

#include <algorithm>

namespace tm1flow::emulator::service {

query_gate::ticket query_gate::start(work run, completion finish) {
  std::unique_lock lock(mutex_);
  const ticket id = ++started_;
  most_running_ = std::max(most_running_, ++running_);
  waiting_.emplace(id, query{std::move(run), std::move(finish)});
  lock.unlock();
  if (query_time_.count() == 0) {
    release(id);
  } else {
    timers_.after(query_time_, [this, id] { release(id); });
  }
  return id;
}

void query_gate::release(ticket id) {
  std::unique_lock lock(mutex_);
  const auto found = waiting_.find(id);
  if (found == waiting_.end()) return;
  found->second.is_due = true;
  if (held_) return;
  const query due = std::move(found->second);
  waiting_.erase(found);
  lock.unlock();
  http::response reply = due.run();
  // Counted out before the client can hear of it and start the next one.
  lock.lock();
  --running_;
  lock.unlock();
  due.finish(std::move(reply));
}

void query_gate::cancel(ticket id) {
  const std::lock_guard lock(mutex_);
  if (waiting_.erase(id) == 0) return;
  --running_;
  ++cancelled_;
}

void query_gate::hold(bool held) {
  const std::lock_guard lock(mutex_);
  held_ = held;
  if (held) return;
  for (const auto& entry : waiting_) {
    if (entry.second.is_due) timers_.after({}, [this, id = entry.first] { release(id); });
  }
}

void query_gate::add_counts(counts& totals) const {
  const std::lock_guard lock(mutex_);
  totals.queries = started_;
  totals.cancelled_queries = cancelled_;
  totals.running_queries = running_;
  totals.most_running_queries = most_running_;
}

}  // namespace tm1flow::emulator::service
