#include <stop_token>

#include <tm1flow/client.hpp>

#include "rest/client_core.hpp"
#include "rest/open_query.hpp"

namespace tm1flow {
namespace {

// A defaulted or temporary argument of these types is safe from GCC 12's miscompilation.
static_assert(!std::is_aggregate_v<query_options> && !std::is_aggregate_v<rest_request>);

awaitable<void> send_in_turn(rest::client_core& core, const rest_request& request, rest_reply& reply,
                             std::stop_token stop) {
  const auto turn = co_await core.wait_for_turn(stop);
  reply = co_await rest::send(core.tm1(), request, stop);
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
