#include "async/hop.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace tm1flow::async {
namespace {

/// A suspended coroutine. It keeps its executor from running out of work, and can be resumed from any thread.
template <class Handler>
class ticket {
 public:
  explicit ticket(Handler handler)
      : home_(
            asio::prefer(asio::get_associated_executor(handler), asio::execution::outstanding_work.tracked)),
        handler_(std::move(handler)) {}

  void operator()(std::exception_ptr failure) {
    const any_io_executor home = std::move(home_);
    asio::post(home, [handler = std::move(handler_), failure = std::move(failure)]() mutable {
      asio::get_associated_cancellation_slot(handler).clear();
      std::move(handler)(std::move(failure));
    });
  }

 private:
  any_io_executor home_;
  Handler handler_;
};

template <class Start, class... Arguments>
awaitable<void> suspend(Start start, Arguments... arguments) {
  return asio::async_initiate<const asio::use_awaitable_t<>&, void(std::exception_ptr)>(
      start, asio::use_awaitable, std::move(arguments)...);
}

}  // namespace

// Not a plain co_spawn: in Asio 1.81, cancelling one that runs on another strand is a use after free.
awaitable<void> cross(any_io_executor strand, std::stop_source stop, awaitable<void> work) {
  const auto start = [](auto handler, const any_io_executor& argument, std::stop_source source,
                        awaitable<void> task) {
    // The caller may resume on another thread, and free the argument, before co_spawn returns.
    const auto there = any_io_executor(argument);
    auto slot = asio::get_associated_cancellation_slot(handler);
    if (slot.is_connected()) {
      slot.assign([there, source = std::move(source)](asio::cancellation_type) {
        asio::post(there, [source] { source.request_stop(); });
      });
    }
    asio::co_spawn(there, std::move(task), ticket(std::move(handler)));
  };
  return suspend(start, std::move(strand), std::move(stop), std::move(work));
}

void detach(const any_io_executor& strand, awaitable<void> work) {
  asio::co_spawn(strand, std::move(work), [](const std::exception_ptr&) {});
}

awaitable<void> offload(const any_io_executor& workers, std::function<void()> step) {
  const auto start = [](auto handler, const any_io_executor* there, std::function<void()> task) {
    asio::post(*there, [back = ticket(std::move(handler)), task = std::move(task)]() mutable {
      std::exception_ptr failure;
      try {
        task();
      } catch (...) {
        failure = std::current_exception();
      }
      back(std::move(failure));
    });
  };
  return suspend(start, &workers, std::move(step));
}

}  // namespace tm1flow::async
