#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// HTTP/1.1 messages as bytes, with no I/O.
namespace tm1flow::http {

using header_list = std::vector<std::pair<std::string, std::string>>;

/// Throws `errc::invalid_argument` if the method or a header could break out of its line.
/// `more_bytes` of the body are sent after it.
std::string format_request(std::string_view method, std::string_view target, const header_list& headers,
                           std::string_view body, std::uint64_t more_bytes = 0);

struct response_head {
  response_head() = default;

  /// The first header of that name, or nothing.
  std::string_view operator[](std::string_view lower_case_name) const;

  int status = 0;
  /// Names are in lower case.
  header_list headers;
};

/// Reads one response: bytes go in as they arrive, and the body comes out without chunking or gzip.
class response_parser {
 public:
  response_parser();
  response_parser(response_parser&&) noexcept;
  response_parser& operator=(response_parser&&) noexcept;
  ~response_parser();

  /// Room for `size` more bytes. Ends the life of the last piece taken.
  std::span<char> prepare(std::size_t size);
  void commit(std::size_t size);
  /// No more bytes will come. Throws `errc::connection_lost` if the response needs them.
  void commit_end();

  bool has_head() const;
  const response_head& head() const;
  bool received_all() const;
  bool has_unread_body() const;
  /// Whether the connection can carry another request.
  bool reusable() const;

  /// The next piece of the body. Empty if more bytes are needed, or after `received_all` at the end.
  std::string_view take();

 private:
  class impl;
  std::unique_ptr<impl> impl_;
};

}  // namespace tm1flow::http
