#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include <tm1flow/error.hpp>

#include "http/connection.hpp"
#include "http/message.hpp"

namespace tm1flow::http {

/// Bytes to upload that are never in memory at once.
struct upload {
  std::uint64_t size = 0;
  /// Some bytes from `offset` on, valid until the next call.
  std::function<awaitable<std::string_view>(std::uint64_t offset)> read;
};

/// A response that is still arriving. Its connection goes back to the pool with the last byte, and is closed
/// if the response is dropped before that.
///
/// `fill` does the I/O, on the strand. `take` does the decoding, and may run on any thread between two fills.
class response {
 public:
  /// `silence` is the longest wait for any one read or write.
  response(connection_pool& pool, std::unique_ptr<connection> link, clock::duration silence);

  /// Sends the request, then any `body`, and reads the head of its response.
  awaitable<void> start(std::string_view request, std::stop_token stop, const upload* body = nullptr);
  /// The body is itself an HTTP response: reads its head. All members then speak of that response.
  awaitable<void> unwrap(std::stop_token stop);

  const response_head& head() const { return inner_ ? inner_->head() : outer_.head(); }

  enum class amount : std::uint8_t {
    what_is_waiting,
    /// Or the rest of the body. It saves trips to a worker when the server is slower than the client.
    full_buffer,
  };
  /// Waits until `take` may have something.
  awaitable<void> fill(std::stop_token stop, amount wanted = amount::what_is_waiting);
  /// The next piece of the body, valid until the next call. Empty if it is time to `fill`, or at the end.
  std::string_view take();
  bool at_end() const { return starved_ && outer_.received_all(); }

  /// The rest of the body. Throws `errc::protocol` past `limit` bytes.
  awaitable<std::string> read_all(std::size_t limit, std::stop_token stop);

 private:
  awaitable<void> send(std::string_view request, const upload* body, std::stop_token stop);
  bool feed_inner();

  connection_pool* pool_;
  std::unique_ptr<connection> link_;
  clock::duration silence_;
  response_parser outer_;
  std::optional<response_parser> inner_;

  std::optional<error> failure_;
  bool starved_ = true;
  bool sent_all_ = false;
};

}  // namespace tm1flow::http
