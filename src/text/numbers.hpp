#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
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

/// Reads a number of up to 15 digits and no exponent from the start of `text`, and returns its length, or
/// else zero. It rounds as `from_chars` does, since both sides of its one division are exact, and takes half
/// the time.
inline std::size_t read_short_decimal(std::string_view text, char decimal_mark, double& number) {
  static constexpr double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  std::uint64_t digits = 0;
  std::size_t end = start;
  const auto read_digits = [&] {
    const std::size_t first = end;
    for (; end < text.size() && text[end] >= '0' && text[end] <= '9'; ++end) {
      digits = digits * 10 + static_cast<std::uint64_t>(text[end] - '0');
    }
    return end - first;
  };
  const std::size_t whole = read_digits();
  std::size_t decimals = 0;
  if (end < text.size() && text[end] == decimal_mark) {
    ++end;
    decimals = read_digits();
  }
  if (whole == 0 || whole + decimals >= std::size(powers) ||
      (end < text.size() && (text[end] | ' ') == 'e')) {
    return 0;
  }
  const double size = static_cast<double>(static_cast<std::int64_t>(digits)) / powers[decimals];
  number = start == 0 ? size : -size;
  return end;
}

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
