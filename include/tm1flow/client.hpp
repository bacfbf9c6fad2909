#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>  // Asio 1.81's awaitable.hpp needs it and does not include it.

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>

#include <tm1flow/cells.hpp>
#include <tm1flow/config.hpp>
#include <tm1flow/error.hpp>
#include <tm1flow/query_options.hpp>

namespace tm1flow {

namespace rest {
class client_core;
class open_query;
}  // namespace rest

/// A query's cells as they arrive. The server sends no faster than `next` is called.
///
/// One call at a time, and the stream must outlive it. Until its end, a stream counts towards
/// `max_in_flight`; destroying it earlier ends the query and frees the cellset in the background.
class cell_stream {
 public:
  cell_stream(cell_stream&&) noexcept = default;
  cell_stream& operator=(cell_stream&& other) noexcept;
  ~cell_stream();

  /// Known even if there are no cells.
  const cell_layout& layout() const;

  /// The next batch, which is never empty, or nothing at the end. Only the end shows that the result was
  /// whole. After a failure or a cancellation, every call throws the same error.
  boost::asio::awaitable<std::optional<cell_batch>> next();

 private:
  friend class rest::open_query;
  explicit cell_stream(std::shared_ptr<rest::open_query> query);

  std::shared_ptr<rest::open_query> query_;
};

/// A call to any REST endpoint.
struct rest_request {
  rest_request(std::string http_method, std::string relative_target, std::string json_body = {})
      : method(std::move(http_method)), target(std::move(relative_target)), body(std::move(json_body)) {}

  std::string method;
  /// Path and query below the service root, percent-encoded: `Cubes?$select=Name`.
  std::string target;
  std::string body;
  /// May be sent again after a lost reply. Starts true for GET only.
  bool safe_to_repeat = method == "GET";
  /// Use `respond-async`, so that it can outlast `timeout` and be stopped on the server.
  bool long_running = false;
};

struct rest_reply {
  rest_reply() = default;

  int status = 0;
  std::string body;
};

/// A connection to one TM1 server: its sessions, sockets and limits.
///
/// Members may be called from any thread, and awaited on any executor. They throw `tm1flow::error`. Asio
/// cancellation of any type stops a call, on the server too, and the call then throws `errc::cancelled`.
/// The executors' contexts must outlive the client and keep running until `close` has returned.
class client {
 public:
  /// Checks `config`, and does no I/O. Sockets and timers run on a private strand of `executor`. Decoding and
  /// file work run on `workers`; without one, the client starts a small thread pool for them.
  client(const boost::asio::any_io_executor& executor, client_config config,
         boost::asio::any_io_executor workers = {});
  client(client&&) noexcept = default;
  client& operator=(client&& other) noexcept;
  /// Without `close`: cancels all calls, then logs out in the background.
  ~client();

  /// Runs an MDX query, and returns once its first cells are there.
  boost::asio::awaitable<cell_stream> query(std::string mdx, query_options options = query_options());

  /// Sends one request and reads its whole reply. A status other than 2xx throws.
  boost::asio::awaitable<rest_reply> send(rest_request request);

  /// Refuses new calls, waits for running ones, then logs out. Cancelling it cancels those calls and still
  /// logs out.
  boost::asio::awaitable<void> close();

 private:
  friend class rest::client_core;

  std::shared_ptr<rest::client_core> core_;
};

}  // namespace tm1flow
