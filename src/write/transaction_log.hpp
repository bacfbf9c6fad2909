#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "rest/requests.hpp"

namespace tm1flow::write {

/// Switches a cube's transaction log off, and back to what it was.
class transaction_log {
 public:
  transaction_log(rest::service tm1, std::string cube) : tm1_(tm1), cube_(std::move(cube)) {}

  /// However it ends, `restore` must follow. False if the server has no such log.
  awaitable<bool> switch_off(std::stop_token stop);
  /// It ignores cancellation, and throws if the log may still be off.
  awaitable<void> restore();

 private:
  awaitable<void> set(std::string setting, std::stop_token stop);

  rest::service tm1_;
  std::string cube_;
  std::optional<std::string> before_;
};

}  // namespace tm1flow::write
