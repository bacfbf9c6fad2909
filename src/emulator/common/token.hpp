#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <string_view>

namespace tm1flow::emulator {

/// An opaque id for a session, a cellset or an async result.
inline std::string new_token() {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  thread_local std::mt19937 engine{std::random_device()()};
  std::string token(22, ' ');
  std::ranges::generate(token, [&] { return letters[engine() % letters.size()]; });
  return token;
}

}  // namespace tm1flow::emulator
