#include <tm1flow/client.hpp>

#include "rest/client_core.hpp"
#include "rest/open_query.hpp"
#include "session/exchange.hpp"

namespace tm1flow {
namespace {

// A defaulted or temporary argument of these types is safe from GCC 12's miscompilation.
static_assert(!std::is_aggregate_v<query_options> && !std::is_aggregate_v<rest_request>);

awaitable<void> read_reply(session::exchange& call, rest_reply& reply) {
  reply.body = co_await call.read_all();
  reply.status = call.status();
}

awaitable<void> send_once(session::pool& sessions, const rest_request& request, rest_reply& reply,
                          std::stop_token stop) {
  session::exchange call(sessions, request, std::move(stop));
  co_await async::finally(read_reply(call, reply), call.finish());
}

awaitable<void> send_in_turn(rest::client_core& core, const rest_request& request, rest_reply& reply,
                             std::stop_token stop) {
  const auto turn = co_await core.wait_for_turn(stop);
  session::pool& sessions = core.tm1().sessions;
  co_await sessions.retry([&] { return send_once(sessions, request, reply, stop); }, stop);
}

awaitable<rest_reply> send_through(std::shared_ptr<rest::client_core> core, rest_request request) {
  rest_reply reply;
  const std::stop_source stop;
  co_await core->call(stop, send_in_turn(*core, request, reply, stop.get_token()));
  co_return reply;
}

}  // namespace

client::client(const any_io_executor& executor, client_config config, any_io_executor workers)
    : core_(std::make_shared<rest::client_core>(executor, std::move(config), std::move(workers))) {}

client& client::operator=(client&& other) noexcept {
  client replaced(std::move(other));
  core_.swap(replaced.core_);
  return *this;
}

client::~client() {
  if (core_) core_->abandon();
}

awaitable<cell_stream> client::query(std::string mdx, query_options options) {
  return rest::open_query::start(rest::client_core::of(*this), std::move(mdx), std::move(options));
}

awaitable<rest_reply> client::send(rest_request request) {
  return send_through(rest::client_core::of(*this), std::move(request));
}

awaitable<void> client::close() {
  return rest::client_core::of(*this)->close();
}

}  // namespace tm1flow
