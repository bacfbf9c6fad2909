#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tm1flow::http {

/// Where a TM1 service is.
struct endpoint {
  /// Throws `errc::invalid_argument`, without repeating the URL: it might hold a password.
  explicit endpoint(std::string_view base_url);

  /// The service root, for messages.
  std::string url() const { return (tls ? "https://" : "http://") + authority + root; }

  bool tls = false;
  bool host_is_address = false;
  bool loopback = false;
  std::string host;
  std::uint16_t port = 0;
  /// The `Host` header.
  std::string authority;
  /// Percent-encoded, with a slash at each end.
  std::string root;
};

/// Percent-encodes what no URL may hold, such as spaces and line breaks, and leaves the rest alone.
std::string encode_forbidden(std::string_view url);

}  // namespace tm1flow::http
