#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include <tm1flow/emulator.hpp>

namespace tm1flow::emulator::testing {

struct reply {
  unsigned status = 0;
  std::map<std::string, std::string> headers;
  /// Without chunk framing or compression.
  std::string body;

  /// Empty if absent.
  std::string header(const std::string& name) const;
};

/// Parses a whole HTTP response.
reply parse_reply(std::string_view bytes);
std::string gzipped(std::string_view plain);

/// A blocking connection to an emulator. With TLS it verifies the certificate for `host`.
class test_connection {
 public:
  explicit test_connection(const server& target, const std::string& host = "127.0.0.1");
  ~test_connection();

  void write(std::string_view bytes);
  reply read_reply();
  /// Stops sending, and gives all that arrives until the server closes.
  std::string give_up();
  std::string read_until_closed();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace tm1flow::emulator::testing
