#include "text/numbers.hpp"

#include <array>

namespace tm1flow::text {

char* write_number(char* out, double value) {
  const double size = std::abs(value);
  const bool everyday = size == 0 || (size >= 1e-5 && size < 1e16);
  const auto format = everyday ? std::chars_format::fixed : std::chars_format::scientific;
  return std::to_chars(out, out + max_number_length, value, format).ptr;
}

std::string number_text(double value) {
  std::array<char, max_number_length> buffer{};
  return {buffer.data(), write_number(buffer.data(), value)};
}

}  // namespace tm1flow::text
