#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include <tm1flow/emulator.hpp>

#include "emulator/http/message.hpp"

namespace tm1flow::emulator::http {

inline constexpr std::size_t max_request_body = std::size_t{1} << 30U;

/// Sends the one response to a request, damaged as the fault says. It may be called from any thread.
using responder = std::function<void(response, const fault&)>;
using handler = std::function<void(const std::shared_ptr<request>&, responder)>;

/// Accepts connections on 127.0.0.1 and owns the threads that everything runs on.
class listener {
 public:
  /// Binds the port, but serves nothing before `start`.
  explicit listener(const options& settings);
  listener(const listener&) = delete;
  listener& operator=(const listener&) = delete;
  ~listener();

  void start(handler receive);
  /// Once this returns no handler runs. Responders must be dropped before the listener is destroyed.
  void stop();

  /// Runs `task` on one of the threads after `delay`, and never inside this call.
  void after(std::chrono::microseconds delay, std::function<void()> task);

  std::uint16_t port() const;
  /// Empty without TLS.
  const std::string& certificate_pem() const;
  std::size_t connections_accepted() const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace tm1flow::emulator::http
