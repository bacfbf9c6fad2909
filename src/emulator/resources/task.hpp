#pragma once

#include <functional>
#include <utility>
#include <variant>

#include <tm1flow/emulator_options.hpp>

#include "emulator/http/message.hpp"

namespace tm1flow::emulator::resources {

/// Time that passes before a task's next step. Even none lets other requests have their turn.
struct pause {
  /// On one of the server model's cores.
  server_model::time work{0};
  /// After that, on none.
  server_model::time idle{0};
};

using progress = std::variant<http::response, pause>;

/// Does a request's work, a step at each call, until it gives the response. It can be dropped between steps.
using task = std::function<progress()>;

inline task answer_with(http::response reply) {
  return [reply = std::move(reply)]() mutable { return std::move(reply); };
}

/// Calls `finish` once the work has been paid for.
inline task after_work(server_model::time work, std::function<http::response()> finish) {
  return [work, finish = std::move(finish)]() mutable -> progress {
    if (work.count() > 0) return pause{std::exchange(work, server_model::time(0))};
    return finish();
  };
}

}  // namespace tm1flow::emulator::resources
