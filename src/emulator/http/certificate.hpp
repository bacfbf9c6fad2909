#pragma once

#include <string>

namespace tm1flow::emulator::http {

struct identity {
  std::string certificate_pem;
  std::string key_pem;
};

/// A new key, and a self-signed certificate for `localhost` and `127.0.0.1`.
identity make_loopback_identity();

}  // namespace tm1flow::emulator::http
