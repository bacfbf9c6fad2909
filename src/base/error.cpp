#include <stdexcept>

#include <tm1flow/error.hpp>

#include "base/failure.hpp"

namespace tm1flow {

std::string_view to_string(errc code) {
  switch (code) {
    case errc::invalid_argument:
      return "invalid_argument";
    case errc::unreachable:
      return "unreachable";
    case errc::tls:
      return "tls";
    case errc::authentication:
      return "authentication";
    case errc::login:
      return "login";
    case errc::timeout:
      return "timeout";
    case errc::connection_lost:
      return "connection_lost";
    case errc::session_lost:
      return "session_lost";
    case errc::server:
      return "server";
    case errc::protocol:
      return "protocol";
    case errc::unknown_name:
      return "unknown_name";
    case errc::cell_error:
      return "cell_error";
    case errc::bad_data:
      return "bad_data";
    case errc::partly_written:
      return "partly_written";
    case errc::file:
      return "file";
    case errc::outcome_unknown:
      return "outcome_unknown";
    case errc::cancelled:
      return "cancelled";
    case errc::closed:
      return "closed";
    case errc::internal:
      break;
  }
  return "internal";
}

error::error(errc code, const std::string& message, int http_status, const std::string& server_text)
    : std::runtime_error(message), code_(code), http_status_(http_status), server_text_(server_text) {}

error error::after_sending() const {
  error marked = *this;
  marked.may_have_taken_effect_ = true;
  return marked;
}

void refuse(const std::string& message) {
  throw error(errc::invalid_argument, message);
}

void bad_data(const std::string& message) {
  throw error(errc::bad_data, message);
}

error with_place(const std::string& place, const error& failure) {
  const error placed(failure.code(), place + failure.what(), failure.http_status(),
                     std::string(failure.server_text()));
  return failure.may_have_taken_effect() ? placed.after_sending() : placed;
}

error current_error() {
  try {
    throw;
  } catch (const error& failure) {
    return failure;
  } catch (const std::exception& failure) {
    return {errc::internal, failure.what()};
  }
}

}  // namespace tm1flow
