#include "text/numbers.hpp"

#include <array>
#include <cstdint>

namespace tm1flow::text {
namespace {

char* write_cents(char* out, std::uint64_t cents) {
  out = std::to_chars(out, out + max_number_length - 4, cents / 100).ptr;
  // Trailing zeros are written and then left out, since a branch on them would often be mispredicted.
  const auto fraction = static_cast<unsigned>(cents % 100);
  out[0] = '.';
  out[1] = static_cast<char>('0' + fraction / 10);
  out[2] = static_cast<char>('0' + fraction % 10);
  return out + 2 * std::ptrdiff_t{fraction != 0} + std::ptrdiff_t{fraction % 10 != 0};
}

}  // namespace

char* write_number(char* out, double value) {
  const double size = std::abs(value);
  // Most amounts are whole cents, which print five times faster as integers. Up to 15 digits, only one
  // decimal reads back as a given double, so the text is the same.
  if (size < 1e13) {
    const std::int64_t cents = (static_cast<std::int64_t>(size * 200) + 1) / 2;
    if (static_cast<double>(cents) / 100 == size) {
      *out = '-';
      return write_cents(out + int{std::signbit(value)}, static_cast<std::uint64_t>(cents));
    }
  }
  const bool everyday = size >= 1e-5 && size < 1e16;
  const auto format = everyday ? std::chars_format::fixed : std::chars_format::scientific;
  return std::to_chars(out, out + max_number_length, value, format).ptr;
}

std::string number_text(double value) {
  std::array<char, max_number_length> buffer{};
  return {buffer.data(), write_number(buffer.data(), value)};
}

}  // namespace tm1flow::text
