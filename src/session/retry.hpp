#pragma once

#include <cstddef>
#include <optional>

#include <tm1flow/config.hpp>
#include <tm1flow/error.hpp>

#include "async/asio.hpp"

namespace tm1flow::session {

/// Decides whether one piece of work is tried again, and after how long. Work that is not safe to repeat
/// never gets here with a doubtful failure: that is `errc::outcome_unknown`, which is not retried.
class retry_budget {
 public:
  explicit retry_budget(const client_config& config) : config_(config) {}

  /// Until a server has been reached once, failing to reach it is a wrong address rather than an outage.
  std::optional<clock::duration> next_delay(const error& failure, bool ever_connected);

 private:
  const client_config& config_;
  std::size_t retries_ = 0;
  std::size_t restarts_ = 0;
};

/// Whether all other work on the same client would fail in the same way.
bool dooms_other_work(const error& failure);

}  // namespace tm1flow::session
