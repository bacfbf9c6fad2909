#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tm1flow {

enum class errc : std::uint8_t {
  invalid_argument,  ///< A setting, job or template is wrong. Nothing was changed.
  unreachable,       ///< No connection could be made.
  tls,               ///< The TLS handshake failed, or the certificate is not trusted.
  authentication,    ///< The credentials were rejected. The client does not try them again.
  login,             ///< The login failed in another way, timed out or gave no usable session.
  timeout,           ///< A deadline passed.
  connection_lost,   ///< The connection or the reply broke off.
  session_lost,      ///< The session ended and took the work with it.
  server,            ///< The server or a gateway answered with an error status.
  protocol,          ///< The reply is not what TM1 sends.
  unknown_name,      ///< The MDX or an option names something that the server does not have.
  cell_error,        ///< The server could not calculate a cell.
  bad_data,          ///< A row cannot be read, mapped or written. Its slice's target is as it was.
  partly_written,    ///< The target has been changed, and does not hold what it should.
  file,              ///< A local file could not be read or written.
  outcome_unknown,   ///< A request that is not safe to repeat may or may not have run.
  cancelled,
  closed,    ///< The client has been closed.
  internal,  ///< Anything else, such as a lack of memory.
};

/// The enumerator's name.
std::string_view to_string(errc code);

/// Every failure that the library reports. It never holds credentials.
class error : public std::runtime_error {
 public:
  error(errc code, const std::string& message, int http_status = 0, const std::string& server_text = {});

  errc code() const noexcept { return code_; }
  /// Zero if there was no reply.
  int http_status() const noexcept { return http_status_; }
  /// The server's own message, if it gave one. `what()` includes it.
  std::string_view server_text() const noexcept { return server_text_.what(); }
  /// Whether the server may have run the request.
  bool may_have_taken_effect() const noexcept { return may_have_taken_effect_; }

  /// A copy that says so.
  error after_sending() const;

 private:
  errc code_;
  bool may_have_taken_effect_ = false;
  int http_status_;
  std::runtime_error server_text_;  // A string whose copying cannot throw.
};

}  // namespace tm1flow
