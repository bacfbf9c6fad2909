#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "async/stop.hpp"
#include "session/pool.hpp"

namespace tm1flow::session {

/// One request, from logging in for it to deleting what it left on the server. After `start`, however that
/// ends, `finish` must be awaited.
class exchange {
 public:
  /// `body` must outlive it.
  exchange(pool& sessions, rest_request request, std::stop_token stop, const http::upload* body = nullptr);

  /// Sends the request, again after a 401, and waits out async work. Returns when the head of a 2xx reply is
  /// there.
  awaitable<void> start();
  int status() const { return status_; }
  http::response& reply() { return *reply_; }
  /// `start`, and the whole body.
  awaitable<std::string> read_all();

  /// Stops a while after the caller's token. Reading with it gives a cancelled request time to reveal its
  /// handle.
  std::stop_token patience() const { return patience_.token(); }

  /// Has `finish` delete `target`.
  void own(std::string target) { owned_.push_back(std::move(target)); }
  /// Replaces the request by one about something that the first created, and so in the same session.
  awaitable<void> follow_up(rest_request request);

  /// Never throws, and ignores cancellation.
  awaitable<void> finish();

 private:
  awaitable<void> send();
  awaitable<void> await_result();
  awaitable<void> poll(const rest_request& status_request);
  awaitable<void> send_until_accepted();
  awaitable<void> settle();
  error judge(const error& failure) const;

  pool& sessions_;
  rest_request request_;
  const http::upload* body_;
  std::stop_token stop_;
  async::grace_period patience_;
  std::shared_ptr<login> session_;
  std::optional<http::response> reply_;
  int status_ = 0;
  /// The request got past the session check.
  bool accepted_ = false;
  /// `status_` is the request's own, not a poll's.
  bool answered_ = false;
  std::vector<std::string> owned_;
};

}  // namespace tm1flow::session
