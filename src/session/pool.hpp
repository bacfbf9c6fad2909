#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <tm1flow/client.hpp>

#include "async/waiting.hpp"
#include "http/response.hpp"
#include "session/cookie_jar.hpp"
#include "session/retry.hpp"

namespace tm1flow::session {

/// What one login gave. A request keeps the login that it was sent under, so a late 401 ends only that one,
/// and can neither touch its successor's cookies nor cause another login.
struct login {
  cookie_jar cookies;
  bool alive = true;
};

/// The sessions of one client. At most one login is in flight, and rejected credentials are never sent again.
class pool {
 public:
  pool(const any_io_executor& strand, const any_io_executor& workers, client_config config);

  const client_config& config() const { return config_; }
  const any_io_executor& strand() const { return strand_; }

  /// The next session in turn, logged in.
  awaitable<std::shared_ptr<login>> acquire(std::stop_token stop);

  /// Sends `request` once and returns when the reply's head is there, whatever its status. A 401 ends
  /// `session`. `stop` applies until the request goes out, and `stop_waiting` after that.
  awaitable<http::response> send(login& session, const rest_request& request, std::stop_token stop,
                                 std::stop_token stop_waiting, const http::upload* body = nullptr);

  /// Sends a request that frees something of `session`, as best it can within `cleanup_timeout`. It never
  /// throws: what it cannot free goes with the session.
  awaitable<void> discard(login& session, rest_request request);

  /// Runs `attempt` until it succeeds or `retry_budget` says no more. The error speaks for all attempts.
  awaitable<void> retry(std::function<awaitable<void>()> attempt, std::stop_token stop);

  /// Logs out of every session. Nothing else may be running.
  awaitable<void> close();

  /// Of the service root.
  std::string url() const { return connections_.server().url(); }
  /// Method and URL, for messages.
  std::string name_of(const rest_request& request) const;

 private:
  struct login_attempt {
    async::wait_list waiters;
    std::optional<error> failure;
  };

  awaitable<void> run_login(std::shared_ptr<login>& slot);
  awaitable<void> log_in(std::shared_ptr<login>& slot, std::stop_token stop);
  error login_failure(const error& cause, bool timed_out) const;
  awaitable<void> send_for_status(login& session, const rest_request& request, std::stop_token stop);
  std::string format(const rest_request& request, std::string_view identity_header, std::string identity,
                     const http::upload* body = nullptr) const;

  client_config config_;
  any_io_executor strand_;
  http::connection_pool connections_;
  std::vector<std::shared_ptr<login>> sessions_;
  std::size_t turn_ = 0;
  std::shared_ptr<login_attempt> attempt_;
  std::optional<error> rejection_;
  async::task_group background_;
  std::stop_source closing_;
};

}  // namespace tm1flow::session
