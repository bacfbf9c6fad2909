#pragma once

#include <string>
#include <string_view>

namespace tm1flow::text {

/// A small file's bytes as UTF-8 with LF line ends: decoded as its byte order mark says, and as UTF-8 without
/// one. Throws `errc::invalid_argument` with the line of the first invalid byte.
std::string decode(std::string_view bytes);

bool is_utf8(std::string_view bytes);

}  // namespace tm1flow::text
