#pragma once

#include <chrono>
#include <stop_token>
#include <utility>  // Asio 1.81's awaitable.hpp needs it and does not include it.

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>

// Inside the library, everything runs on the client's strand, and cancellation travels as a `std::stop_token`
// rather than through Asio. Asio's would make every later `co_await` throw, cleanup included; with tokens,
// cleanup simply uses another one. `async::cross` translates at the boundary.
namespace tm1flow {

namespace asio = boost::asio;
using asio::any_io_executor;
using asio::awaitable;
using clock = std::chrono::steady_clock;

}  // namespace tm1flow
