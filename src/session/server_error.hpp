#pragma once

#include <string_view>

#include <tm1flow/error.hpp>

#include "http/response.hpp"

namespace tm1flow::session {

/// Reads a reply that has an error status, and throws `errc::server` with TM1's message if there is one.
awaitable<void> throw_server_error(http::response& reply, int status, std::string request_name,
                                   std::stop_token stop);

}  // namespace tm1flow::session
