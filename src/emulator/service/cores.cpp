#include "emulator/service/cores.hpp"

#include <algorithm>
#include <utility>

namespace tm1flow::emulator::service {

double cores::speed() const {
  const double load = std::max(1.0, static_cast<double>(pieces_.size()) / model_.cores);
  return 1 / (load * (1 + model_.slowdown * (load - 1)));
}

void cores::catch_up() {
  const auto now = clock::now();
  const server_model::time passed = now - std::exchange(updated_, now);
  progress_ = pieces_.empty() ? server_model::time(0) : progress_ + passed * speed();
}

void cores::set_alarm() {
  ++last_alarm_;
  if (pieces_.empty()) return;
  const auto left = std::max((pieces_.begin()->first - progress_) / speed(), server_model::time(0));
  timers_.after(std::chrono::ceil<std::chrono::microseconds>(left),
                [this, alarm = last_alarm_] { on_alarm(alarm); });
}

void cores::on_alarm(std::uint64_t alarm) {
  const std::lock_guard lock(mutex_);
  if (alarm != last_alarm_) return;
  catch_up();
  while (!pieces_.empty() && pieces_.begin()->first <= progress_) {
    timers_.after({}, std::move(pieces_.extract(pieces_.begin()).mapped().done));
  }
  set_alarm();
}

void cores::work(std::uint64_t id, server_model::time amount, std::function<void()> done) {
  const std::lock_guard lock(mutex_);
  catch_up();
  pieces_.emplace(progress_ + amount, piece{id, std::move(done)});
  set_alarm();
}

void cores::abandon(std::uint64_t id) {
  const std::lock_guard lock(mutex_);
  catch_up();
  std::erase_if(pieces_, [&](const auto& entry) { return entry.second.id == id; });
  set_alarm();
}

}  // namespace tm1flow::emulator::service
