#pragma once

#include <string>

#include <tm1flow/error.hpp>

namespace tm1flow {

/// Throws `errc::invalid_argument`.
[[noreturn]] void refuse(const std::string& message);

/// Throws `errc::bad_data`.
[[noreturn]] void bad_data(const std::string& message);

/// `failure`, with `place` before its message.
error with_place(const std::string& place, const error& failure);

/// The exception being handled, as the library's one error type.
error current_error();

/// Calls `step`, and puts `place` before the message of any `errc::invalid_argument` from it.
template <class Step>
auto checking(const std::string& place, Step step) {
  try {
    return step();
  } catch (const error& failure) {
    if (failure.code() != errc::invalid_argument) throw;
    refuse(place + ": " + failure.what());
  }
}

}  // namespace tm1flow
