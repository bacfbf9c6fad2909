#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tm1flow::emulator::http {

using header_list = std::vector<std::pair<std::string, std::string>>;

struct request : std::enable_shared_from_this<request> {
  std::string method;
  std::string target;
  /// The request line and the headers, as they arrived.
  std::string head;
  header_list headers;
  std::string body;

  /// The first header of that name, in any case.
  std::optional<std::string_view> header(std::string_view name) const;
  /// Looks for `item` or `item=value` in a header that lists such things, and gives the value.
  std::optional<std::string_view> header_item(std::string_view name, std::string_view item) const;
};

/// Appends the next piece of a body, which may be empty, and says whether more follows.
using producer = std::function<bool(std::string&)>;

/// A copy made before sending can be sent again.
struct response {
  unsigned status = 204;
  header_list headers = {};
  producer body = {};
};

response text_response(unsigned status, std::string content);

/// A large body goes out in pieces, and is not copied whole.
response bytes_response(std::shared_ptr<const std::string> content, const char* type);

/// A response in the form in which it travels.
struct wire_message {
  /// The head and the first piece of the body.
  std::string start;
  std::size_t head_size = 0;
  /// Empty if `start` is everything.
  producer rest = {};
};

/// A body of one piece gets a `Content-Length`; a longer one is chunked.
wire_message encode(response source, bool gzip, bool keep_alive);

}  // namespace tm1flow::emulator::http
