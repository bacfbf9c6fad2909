#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include <boost/json/fwd.hpp>

#include "session/exchange.hpp"

namespace tm1flow::rest {

/// What a call needs of its client.
struct service {
  session::pool& sessions;
  const any_io_executor& workers;
};

/// A POST that only reads, and may take long.
rest_request mdx_request(std::string target, std::string_view mdx);
/// One that is not a GET, and has the same effect however often it runs.
rest_request repeatable_request(std::string method, std::string target, std::string body = {});

/// `target`, for the sandbox of that name if there is one.
std::string in_sandbox(std::string target, std::string_view sandbox);

// These send a request again where that is safe and may help.

awaitable<rest_reply> send(service tm1, rest_request request, std::stop_token stop,
                           const http::upload* body = nullptr);

/// Takes what it needs from a reply, on a worker. Boost.JSON's accessors throw if the reply has another
/// shape.
using reply_reader = std::function<void(const boost::json::object& reply, session::exchange& call)>;
awaitable<void> fetch(service tm1, rest_request request, reply_reader read, std::stop_token stop);

/// Deletes something that outlives sessions, as best it can within `cleanup_timeout`. Never throws.
awaitable<void> discard(service tm1, std::string target);

/// Whether the server itself has declined the request, so that it had no effect.
bool is_refusal(const error& failure);

}  // namespace tm1flow::rest
