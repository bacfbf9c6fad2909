#include "rest/requests.hpp"

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "async/hop.hpp"
#include "text/escape.hpp"

namespace tm1flow::rest {

namespace json = boost::json;
namespace {

awaitable<void> read_whole(session::exchange& call, rest_reply& reply) {
  reply.body = co_await call.read_all();
  reply.status = call.status();
}

awaitable<void> send_once(service tm1, const rest_request& request, const http::upload* body,
                          rest_reply& reply, std::stop_token stop) {
  session::exchange call(tm1.sessions, request, std::move(stop), body);
  co_await async::finally(read_whole(call, reply), call.finish());
}

awaitable<void> read_json(service tm1, session::exchange& call, const rest_request& request,
                          const reply_reader& read) {
  const std::string body = co_await call.read_all();
  try {
    co_await async::offload(tm1.workers, [&] {
      json::monotonic_resource memory;
      read(json::parse(body, &memory).as_object(), call);
    });
  } catch (const std::exception&) {
    throw error(errc::protocol,
                "the reply to " + tm1.sessions.name_of(request) + " is not the JSON that TM1 sends");
  }
}

awaitable<void> fetch_once(service tm1, const rest_request& request, const reply_reader& read,
                           std::stop_token stop) {
  session::exchange call(tm1.sessions, request, std::move(stop));
  co_await async::finally(read_json(tm1, call, request, read), call.finish());
}

}  // namespace

rest_request mdx_request(std::string target, std::string_view mdx) {
  json::object body;
  body["MDX"] = mdx;
  rest_request request = repeatable_request("POST", std::move(target), json::serialize(body));
  request.long_running = true;
  return request;
}

rest_request repeatable_request(std::string method, std::string target, std::string body) {
  rest_request request(std::move(method), std::move(target), std::move(body));
  request.safe_to_repeat = true;
  return request;
}

std::string in_sandbox(std::string target, std::string_view sandbox) {
  if (sandbox.empty()) return target;
  target += target.find('?') == std::string::npos ? '?' : '&';
  return target + "!sandbox=" + text::url_value(sandbox);
}

awaitable<rest_reply> send(service tm1, rest_request request, std::stop_token stop,
                           const http::upload* body) {
  rest_reply reply;
  co_await tm1.sessions.retry([&] { return send_once(tm1, request, body, reply, stop); }, stop);
  co_return reply;
}

awaitable<void> fetch(service tm1, rest_request request, reply_reader read, std::stop_token stop) {
  co_await tm1.sessions.retry([&] { return fetch_once(tm1, request, read, stop); }, stop);
}

awaitable<void> discard(service tm1, std::string target) {
  const async::deadline limit(tm1.sessions.strand(), std::stop_token(),
                              tm1.sessions.config().cleanup_timeout);
  try {
    co_await send(tm1, repeatable_request("DELETE", std::move(target)), limit.token());
  } catch (const std::exception&) {
    co_return;
  }
}

bool is_refusal(const error& failure) {
  return failure.code() == errc::server && failure.http_status() / 100 == 4 && failure.http_status() != 429;
}

}  // namespace tm1flow::rest
