#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <stop_token>

#include <boost/intrusive/list.hpp>

#include "async/asio.hpp"

// None of these locks: each belongs to one strand.
namespace tm1flow::async {

/// Coroutines that wait to be woken, first come first served.
class wait_list {
 public:
  /// Throws `errc::cancelled` if stopped before it is woken.
  awaitable<void> wait(std::stop_token stop);
  /// False if nobody waits.
  bool wake_one();
  void wake_all();

 private:
  struct waiter;
  struct link : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
  };

  boost::intrusive::list<link, boost::intrusive::constant_time_size<false>> waiters_;
};

/// A FIFO semaphore. A permit returns itself when its last copy is dropped.
class semaphore {
 public:
  using permit = std::shared_ptr<void>;

  explicit semaphore(std::size_t permits);

  awaitable<permit> acquire(std::stop_token stop);

 private:
  struct state;
  std::shared_ptr<state> state_;
};

/// Work that must end before its owner goes on.
class task_group {
 public:
  explicit task_group(any_io_executor strand);

  void spawn(awaitable<void> task);
  /// Counts as a task until dropped.
  std::shared_ptr<void> hold();
  /// Waits for all tasks, and only then throws the first one's failure. It cannot be cancelled: stop the
  /// tasks.
  awaitable<void> join();

 private:
  struct state;
  any_io_executor strand_;
  std::shared_ptr<state> state_;
};

/// Runs `task` for each number below `count`, at most `limit` at a time. After a failure it starts no more,
/// and throws it once all have ended.
awaitable<void> for_each_index(std::size_t count, std::size_t limit,
                               std::function<awaitable<void>(std::size_t)> task);

/// Runs `work`, then `cleanup` whatever happened, since a catch block cannot await.
awaitable<void> finally(awaitable<void> work, awaitable<void> cleanup);

}  // namespace tm1flow::async
