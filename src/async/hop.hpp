#pragma once

#include <functional>

#include "async/asio.hpp"

namespace tm1flow::async {

/// Runs `work` on `strand` for a caller on any executor. Asio cancellation of the caller stops `stop`, on the
/// strand, and the caller resumes only when `work` has ended.
awaitable<void> cross(any_io_executor strand, std::stop_source stop, awaitable<void> work);

/// Starts `work` on `strand` from any thread, and ignores how it ends.
void detach(const any_io_executor& strand, awaitable<void> work);

/// Runs blocking or heavy `step` on `workers`, and comes back. It may capture by reference. Not cancellable.
awaitable<void> offload(const any_io_executor& workers, std::function<void()> step);

}  // namespace tm1flow::async
