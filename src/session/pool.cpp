#include "session/pool.hpp"

#include <chrono>
#include <stop_token>
#include <utility>

#include "async/stop.hpp"
#include "base/failure.hpp"
#include "session/server_error.hpp"
#include "text/base64.hpp"
#include "text/wording.hpp"

namespace tm1flow::session {
namespace {

// How long the server may hold an async request before it answers 202. Quick work then needs no polling.
// Until that answer there is no handle to cancel by, so this is also how long a cancellation can take.
constexpr auto direct_answer_time = std::chrono::seconds(1);
constexpr std::size_t max_small_body = 1 << 20;

client_config checked(client_config config) {
  if (config.user.empty()) refuse("user: must be set");
  if (config.user.find(':') != std::string::npos) refuse("user: must not hold a colon");
  if (config.sessions == 0 || config.sessions > 4096) refuse("sessions: must be from 1 to 4096");
  if (config.max_in_flight == 0) refuse("max_in_flight: must be at least 1");
  checking("session_context",
           [&] { http::format_request("GET", "/", {{"TM1-SessionContext", config.session_context}}, {}); });
  const std::pair<std::string, std::chrono::milliseconds> limits[] = {
      {"connect_timeout", config.connect_timeout},
      {"login_timeout", config.login_timeout},
      {"timeout", config.timeout},
      {"cleanup_timeout", config.cleanup_timeout}};
  for (const auto& limit : limits) {
    if (limit.second.count() <= 0 || limit.second > std::chrono::years(1)) {
      refuse(limit.first + ": must be above zero and at most a year");
    }
  }
  return config;
}

}  // namespace

pool::pool(const any_io_executor& strand, const any_io_executor& workers, client_config config)
    : config_(checked(std::move(config))),
      strand_(strand),
      connections_(strand, workers, config_),
      sessions_(config_.sessions),
      background_(strand) {}

std::string pool::name_of(const rest_request& request) const {
  return request.method + ' ' + connections_.server().url() +
         request.target.substr(0, request.target.find('?'));
}

std::string pool::format(const rest_request& request, std::string_view identity_header, std::string identity,
                         const http::upload* body) const {
  const http::endpoint& server = connections_.server();
  const bool gzip = config_.compress_responses.value_or(!server.loopback);
  http::header_list headers{
      {"Host", server.authority},
      {std::string(identity_header), std::move(identity)},
      {"User-Agent", "tm1flow"},
      {"TM1-SessionContext", config_.session_context},
      {"Accept", "application/json;odata.metadata=none,text/plain"},
      {"Accept-Encoding", gzip ? "gzip" : "identity"},
      // TM1 wants it on every action, even with no body.
      {"Content-Type", body != nullptr ? "application/octet-stream" : "application/json; charset=utf-8"}};
  if (request.long_running && config_.async_requests_mode) {
    headers.emplace_back("Prefer", "respond-async,wait=" + std::to_string(direct_answer_time.count()));
  }
  return http::format_request(request.method, server.root + http::encode_forbidden(request.target), headers,
                              request.body, body != nullptr ? body->size : 0);
}

awaitable<std::shared_ptr<login>> pool::acquire(std::stop_token stop) {
  auto& slot = sessions_[turn_++ % sessions_.size()];
  while (!slot || !slot->alive) {
    if (rejection_) throw error(*rejection_);
    async::throw_if_stopped(stop);
    // The login is a task of its own, so that it outlives a waiter that is cancelled.
    if (!attempt_) {
      attempt_ = std::make_shared<login_attempt>();
      background_.spawn(run_login(slot));
    }
    const auto attempt = attempt_;
    co_await attempt->waiters.wait(stop);
    if (attempt->failure) throw error(*attempt->failure);
  }
  co_return slot;
}

awaitable<void> pool::run_login(std::shared_ptr<login>& slot) {
  co_await async::sleep(clock::duration::zero(), std::stop_token());  // Lets the first waiter queue up.
  const async::grace_period closing(strand_, closing_.get_token(), config_.cleanup_timeout);
  const async::deadline limit(strand_, closing.token(), config_.login_timeout);
  // Retried here and not by each waiter, so that the number of attempts does not grow with theirs.
  try {
    co_await retry([&] { return log_in(slot, limit.token()); }, limit.token());
  } catch (const std::exception&) {
    attempt_->failure = login_failure(current_error(), limit.expired());
  }
  std::exchange(attempt_, nullptr)->waiters.wake_all();
}

error pool::login_failure(const error& cause, bool timed_out) const {
  if (timed_out || cause.code() == errc::timeout) {
    return {errc::login, connections_.server().url() + " did not answer the login within " +
                             text::seconds_text(config_.login_timeout)};
  }
  const bool is_outage = cause.code() == errc::unreachable && connections_.ever_connected();
  if (dooms_other_work(cause) && !is_outage) return cause;
  return {errc::login, std::string("cannot log in: ") + cause.what(), cause.http_status(),
          std::string(cause.server_text())};
}

awaitable<void> pool::log_in(std::shared_ptr<login>& slot, std::stop_token stop) {
  if (slot && slot->alive) co_return;  // Only the end of the last attempt's reply was lost.
  // With no cookie, so that the reply has to set a new one.
  const rest_request request("GET", "Configuration/ProductVersion/$value");
  const std::string bytes =
      format(request, "Authorization", "Basic " + text::to_base64(config_.user + ':' + config_.password));
  auto link = co_await connections_.take(stop);
  http::response reply(connections_, std::move(link), config_.login_timeout);
  co_await reply.start(bytes, stop);

  const int status = reply.head().status;
  if (status == 401 || status == 403) {
    rejection_ =
        error(errc::authentication,
              connections_.server().url() + " rejected the user name or password of " +
                  text::quote(config_.user) + ". There was one attempt, since more can lock the account",
              status);
    throw error(*rejection_);
  }
  if (status / 100 != 2) co_await throw_server_error(reply, status, name_of(request), stop);

  auto session = std::make_shared<login>();
  session->cookies.absorb(reply.head());
  if (session->cookies.empty()) {
    throw error(errc::login, connections_.server().url() + " set no session cookie. Is that a TM1 server?",
                status);
  }
  slot = std::move(session);
  co_await reply.read_all(max_small_body, stop);
}

awaitable<http::response> pool::send(login& session, const rest_request& request, std::stop_token stop,
                                     std::stop_token stop_waiting, const http::upload* body) {
  auto link = co_await connections_.take(stop);
  const std::string bytes = format(request, "Cookie", session.cookies.header(), body);
  const bool may_be_held = request.long_running && config_.async_requests_mode;
  http::response reply(connections_, std::move(link),
                       config_.timeout + direct_answer_time * int{may_be_held});
  try {
    co_await reply.start(bytes, stop_waiting, body);
  } catch (const error& failure) {
    throw error(failure.code(), name_of(request) + ": " + failure.what()).after_sending();
  }
  // A 401's cookie belongs to a new, anonymous session.
  if (reply.head().status == 401) {
    session.alive = false;
  } else {
    session.cookies.absorb(reply.head());
  }
  co_return reply;
}

awaitable<void> pool::send_for_status(login& session, const rest_request& request, std::stop_token stop) {
  if (!session.alive) co_return;
  auto reply = co_await send(session, request, stop, stop);
  const int status = reply.head().status;
  if (status / 100 != 2) co_await throw_server_error(reply, status, name_of(request), stop);
  co_await reply.read_all(max_small_body, stop);
}

awaitable<void> pool::discard(login& session, rest_request request) {
  const async::deadline limit(strand_, std::stop_token(), config_.cleanup_timeout);
  try {
    co_await retry([&] { return send_for_status(session, request, limit.token()); }, limit.token());
  } catch (const error&) {
    co_return;
  }
}

awaitable<void> pool::retry(std::function<awaitable<void>()> attempt, std::stop_token stop) {
  retry_budget budget(config_);
  bool may_have_taken_effect = false;
  for (;;) {
    std::optional<clock::duration> delay;
    try {
      co_await attempt();
      co_return;
    } catch (const error& failure) {
      delay = budget.next_delay(failure, connections_.ever_connected());
      if (!delay && may_have_taken_effect) throw failure.after_sending();
      if (!delay) throw;
      may_have_taken_effect = may_have_taken_effect || failure.may_have_taken_effect();
    }
    co_await async::sleep(*delay, stop);
    if (stop.stop_requested() && may_have_taken_effect) {
      throw error(errc::cancelled, "cancelled").after_sending();
    }
    async::throw_if_stopped(stop);
  }
}

awaitable<void> pool::close() {
  closing_.request_stop();
  co_await background_.join();  // A login in flight may yet open a session.
  const auto sessions = std::exchange(sessions_, std::vector<std::shared_ptr<login>>(sessions_.size()));
  for (const auto& session : sessions) {
    if (session) background_.spawn(discard(*session, rest_request("POST", "ActiveSession/tm1.Close", "{}")));
  }
  co_await background_.join();
  for (const auto& session : sessions) {
    if (session) session->alive = false;  // For streams that are still open.
  }
  connections_.close_idle();
}

}  // namespace tm1flow::session
