#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace tm1flow::text {

struct ini_value {
  std::string text;
  std::size_t line = 0;
};

/// By key in lower case.
using ini_section = std::map<std::string, ini_value, std::less<>>;

/// Reads INI text as Python's configparser does: sections inherit from `[DEFAULT]`, and `%(key)s` and `%%`
/// are replaced. Any other `%` is itself. Throws `errc::invalid_argument` with the line's number, never its
/// content, which may be a password.
std::map<std::string, ini_section, std::less<>> parse_ini(std::string_view text);

}  // namespace tm1flow::text
