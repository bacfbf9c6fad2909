#include "session/cookie_jar.hpp"

#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::session {

void cookie_jar::absorb(const http::response_head& head) {
  for (const auto& header : head.headers) {
    if (header.first != "set-cookie") continue;
    const std::string_view line = header.second;
    const std::string_view pair = line.substr(0, line.find(';'));
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos) continue;

    const std::string name(text::trim(pair.substr(0, equals)));
    const std::string attributes = text::fold(line.substr(pair.size())) + ';';
    if (attributes.find(";max-age=0;") != std::string::npos) {
      cookies_.erase(name);
    } else {
      cookies_[name] = text::trim(pair.substr(equals + 1));
    }
  }
}

std::string cookie_jar::header() const {
  std::string value;
  for (const auto& cookie : cookies_) {
    value += (value.empty() ? "" : "; ") + cookie.first + '=' + cookie.second;
  }
  return value;
}

}  // namespace tm1flow::session
