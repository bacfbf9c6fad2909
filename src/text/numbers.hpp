#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace tm1flow::text {

/// Room that `write_number` needs.
inline constexpr std::size_t max_number_length = 32;

/// Writes the shortest text that reads back as the same double, and returns its end. Everyday magnitudes have
/// no exponent.
char* write_number(char* out, double value);

std::string number_text(double value);

/// The number that all of `text` spells, exactly rounded. Nothing for a prefix, an overflow, "inf" or "nan".
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  if constexpr (std::is_floating_point_v<Number>) {
    if (!std::isfinite(value)) return std::nullopt;
  }
  return value;
}

}  // namespace tm1flow::text
