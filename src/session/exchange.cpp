#include "session/exchange.hpp"

#include <algorithm>
#include <chrono>
#include <stop_token>
#include <utility>

#include "session/server_error.hpp"
#include "text/escape.hpp"
#include "text/numbers.hpp"

namespace tm1flow::session {
namespace {

constexpr int max_logins_for_one_request = 10;
constexpr std::size_t max_whole_body = std::size_t{1} << 30;
constexpr std::size_t max_poll_body = 1 << 20;

// A fraction of the time so far, so that polling adds about that fraction to any length of work.
clock::duration poll_delay(clock::duration waited) {
  return std::clamp<clock::duration>(waited / 16, std::chrono::milliseconds(2), std::chrono::seconds(1));
}

// Only the id is taken: behind a proxy, Location may name another host.
std::string async_target(std::string_view location) {
  const std::size_t open = location.rfind("('");
  const std::size_t close = location.rfind("')");
  if (open == std::string_view::npos || close == std::string_view::npos || close < open + 2) {
    throw error(errc::protocol, "the server accepted the request but gave no async id", 202);
  }
  return "_async" + text::odata_key(location.substr(open + 2, close - open - 2));
}

}  // namespace

exchange::exchange(pool& sessions, rest_request request, std::stop_token stop, const http::upload* body)
    : sessions_(sessions),
      request_(std::move(request)),
      body_(body),
      stop_(std::move(stop)),
      patience_(sessions.strand(), stop_, sessions.config().cleanup_timeout) {}

awaitable<void> exchange::start() {
  try {
    co_await send_until_accepted();
    co_await settle();
  } catch (const error& failure) {
    throw judge(failure);
  }
}

awaitable<std::string> exchange::read_all() {
  co_await start();
  try {
    co_return co_await reply_->read_all(max_whole_body, patience());
  } catch (const error& failure) {
    throw judge(failure);
  }
}

awaitable<void> exchange::follow_up(rest_request request) {
  request_ = std::move(request);
  co_await send();
  if (status_ == 401) throw error(errc::session_lost, "the session ended in the middle of a query", status_);
  co_await settle();
}

awaitable<void> exchange::send() {
  reply_.reset();
  const bool leaves_nothing = request_.method == "GET" && !request_.long_running;
  const std::stop_token stop_waiting = leaves_nothing ? stop_ : patience();
  reply_ = co_await sessions_.send(*session_, request_, stop_, stop_waiting, body_);
  status_ = reply_->head().status;
}

// A request that got a 401 did not run, so even an unsafe one can be sent again.
awaitable<void> exchange::send_until_accepted() {
  for (int logins = 0; logins < max_logins_for_one_request; ++logins) {
    session_ = co_await sessions_.acquire(stop_);
    co_await send();
    if (status_ != 401) {
      accepted_ = true;
      co_return;
    }
  }
  throw error(
      errc::login,
      "logins succeed, but " + sessions_.name_of(request_) +
          " refuses their sessions. Does a proxy drop cookies, or spread requests over several servers?",
      status_);
}

awaitable<void> exchange::settle() {
  if (status_ == 202) co_await await_result();
  answered_ = true;
  if (status_ / 100 != 2) {
    co_await throw_server_error(*reply_, status_, sessions_.name_of(request_), patience());
  }
}

awaitable<void> exchange::await_result() {
  const rest_request status_request("GET", async_target(reply_->head()["location"]));
  // Deleting it stops running work, and frees a result that the server would keep.
  own(status_request.target);
  const auto started = clock::now();
  while (status_ == 202) {
    co_await reply_->read_all(max_poll_body, patience());
    co_await async::sleep(poll_delay(clock::now() - started), stop_);
    // One more poll after a stop: work that has just ended holds a handle that only its result reveals.
    co_await sessions_.retry([&] { return poll(status_request); }, patience());
    if (status_ == 202) async::throw_if_stopped(stop_);
  }

  const std::string_view result = reply_->head()["asyncresult"];
  if (!result.empty()) {
    status_ = text::parse_number<int>(result.substr(0, result.find(' '))).value_or(0);
  } else if (status_ == 401 || status_ == 404) {
    throw error(errc::session_lost,
                "the session ended, or its result was lost, while the server worked on " +
                    sessions_.name_of(request_),
                status_);
  } else {
    co_await reply_->unwrap(patience());
    status_ = reply_->head().status;
  }
}

awaitable<void> exchange::poll(const rest_request& status_request) {
  reply_ = co_await sessions_.send(*session_, status_request, patience(), patience());
  status_ = reply_->head().status;
  if (status_ / 100 != 2 && status_ != 401 && status_ != 404) {
    co_await throw_server_error(*reply_, status_, sessions_.name_of(status_request), patience());
  }
}

error exchange::judge(const error& failure) const {
  if (!accepted_ && !failure.may_have_taken_effect()) return failure;
  // TM1 itself refused it. A gateway's 5xx, or an error while polling, says nothing about the work.
  if (answered_ && status_ / 100 == 4) return failure;
  if (request_.safe_to_repeat || failure.code() == errc::cancelled) return failure.after_sending();
  if (answered_ && status_ == 500) return failure.after_sending();
  return error(errc::outcome_unknown,
               std::string(failure.what()) + ". The request may have taken effect, and was not sent again",
               failure.http_status(), std::string(failure.server_text()))
      .after_sending();
}

awaitable<void> exchange::finish() {
  reply_.reset();
  auto targets = std::exchange(owned_, {});
  for (std::string& target : targets) {
    co_await sessions_.discard(*session_, rest_request("DELETE", std::move(target)));
  }
}

}  // namespace tm1flow::session
