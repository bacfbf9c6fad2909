#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace tm1flow::emulator {

/// TM1's error codes. The general one covers several HTTP statuses.
inline constexpr int general_error = 278;
inline constexpr int mdx_error = 248;
inline constexpr int security_error = 65;

/// Why a request fails. It becomes an OData error reply.
class refusal : public std::runtime_error {
 public:
  refusal(unsigned http_status, const std::string& message, int tm1_code = general_error)
      : std::runtime_error(message), status(http_status), code(tm1_code) {}

  unsigned status;
  int code;
};

inline std::string in_quotes(std::string_view name) {
  return '\'' + std::string(name) + '\'';
}

inline refusal bad_request(const std::string& message, int code = general_error) {
  return {400, message, code};
}

inline refusal not_found(std::string_view name, std::string_view type) {
  return {404, in_quotes(name) + " can not be found in collection of type " + in_quotes(type) + "."};
}

inline refusal already_exists(std::string_view name, std::string_view type) {
  return bad_request(std::string(type) + " " + in_quotes(name) + " already exists.");
}

inline refusal not_implemented(const std::string& what) {
  return {501, what + " is not implemented by the emulator."};
}

}  // namespace tm1flow::emulator
