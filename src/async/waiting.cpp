#include "async/waiting.hpp"

#include <algorithm>
#include <chrono>
#include <stop_token>
#include <utility>

#include <boost/asio/co_spawn.hpp>

#include "async/stop.hpp"

namespace tm1flow::async {

struct wait_list::waiter : link {
  std::stop_source alarm;
};

awaitable<void> wait_list::wait(std::stop_token stop) {
  waiter self;
  waiters_.push_back(self);
  // Leaving the list at once keeps a wake-up from going to a waiter that is about to throw.
  bool stopped = false;
  const std::stop_callback leave(stop, [&] {
    stopped = self.is_linked();
    self.unlink();
    self.alarm.request_stop();
  });
  while (self.is_linked()) co_await sleep(std::chrono::hours(24), self.alarm.get_token());
  if (stopped) throw_if_stopped(stop);
}

bool wait_list::wake_one() {
  if (waiters_.empty()) return false;
  auto& first = static_cast<waiter&>(waiters_.front());
  first.unlink();
  first.alarm.request_stop();
  return true;
}

void wait_list::wake_all() {
  while (wake_one()) {
  }
}

struct semaphore::state {
  std::size_t free = 0;
  wait_list waiters;
};

semaphore::semaphore(std::size_t permits) : state_(std::make_shared<state>()) {
  state_->free = permits;
}

awaitable<semaphore::permit> semaphore::acquire(std::stop_token stop) {
  throw_if_stopped(stop);
  if (state_->free > 0) {
    --state_->free;
  } else {
    co_await state_->waiters.wait(stop);
  }
  // A permit goes straight to the next waiter, so that a newcomer cannot overtake it.
  co_return permit(state_.get(), [shared = state_](void*) {
    if (!shared->waiters.wake_one()) ++shared->free;
  });
}

struct task_group::state {
  std::size_t running = 0;
  std::exception_ptr failure;
  wait_list joiners;
};

task_group::task_group(any_io_executor strand)
    : strand_(std::move(strand)), state_(std::make_shared<state>()) {}

std::shared_ptr<void> task_group::hold() {
  ++state_->running;
  return {state_.get(), [shared = state_](void*) {
            if (--shared->running == 0) shared->joiners.wake_all();
          }};
}

void task_group::spawn(awaitable<void> task) {
  asio::co_spawn(strand_, std::move(task),
                 [shared = state_, held = hold()](const std::exception_ptr& failure) mutable {
                   if (!shared->failure) shared->failure = failure;
                   held.reset();
                 });
}

awaitable<void> task_group::join() {
  while (state_->running > 0) co_await state_->joiners.wait(std::stop_token());
  if (state_->failure) std::rethrow_exception(std::exchange(state_->failure, nullptr));
}

namespace {

awaitable<void> take_indexes(std::size_t& next, std::size_t count,
                             const std::function<awaitable<void>(std::size_t)>& task) {
  try {
    while (next < count) co_await task(next++);
  } catch (...) {
    next = count;
    throw;
  }
}

}  // namespace

awaitable<void> for_each_index(std::size_t count, std::size_t limit,
                               std::function<awaitable<void>(std::size_t)> task) {
  task_group takers(co_await asio::this_coro::executor);
  std::size_t next = 0;
  for (std::size_t i = 0; i < std::min(count, limit); ++i) takers.spawn(take_indexes(next, count, task));
  co_await takers.join();
}

awaitable<void> finally(awaitable<void> work, awaitable<void> cleanup) {
  std::exception_ptr failure;
  try {
    co_await std::move(work);
  } catch (...) {
    failure = std::current_exception();
  }
  co_await std::move(cleanup);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tm1flow::async
