#pragma once

#include <map>
#include <string>

#include "http/message.hpp"

namespace tm1flow::session {

/// One value for each cookie name. Domain and Path are ignored: proxies rewrite them, and a jar that told
/// cookies apart by them would end up sending two session ids.
class cookie_jar {
 public:
  void absorb(const http::response_head& head);
  /// The value of a `Cookie` header.
  std::string header() const;
  bool empty() const { return cookies_.empty(); }

 private:
  std::map<std::string, std::string> cookies_;
};

}  // namespace tm1flow::session
