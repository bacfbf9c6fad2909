#include "emulator/ti/numbers.hpp"

#include <charconv>

#include "text/numbers.hpp"

namespace tm1flow::emulator::ti {
namespace {

constexpr int significant_digits = 15;

}  // namespace

std::optional<double> read_number(std::string_view text, const separators& marks, bool exact) {
  std::string plain;
  while (!text.empty()) {
    std::size_t length = 1;
    if (!marks.decimal.empty() && text.starts_with(marks.decimal)) {
      plain += '.';
      length = marks.decimal.size();
    } else if (!marks.thousands.empty() && text.starts_with(marks.thousands)) {
      length = marks.thousands.size();
    } else if (!exact && !plain.empty() && (text.front() == 'e' || text.front() == 'E')) {
      break;
    } else if (text.front() == '.') {
      return std::nullopt;
    } else if (text.front() != ' ' && (text.front() != '+' || !plain.empty())) {
      plain += text.front();
    }
    text.remove_prefix(length);
  }
  if (plain.empty()) return 0;
  const auto number = text::parse_number<double>(plain);
  if (exact || !number || plain.size() <= significant_digits) return number;
  return text::parse_number<double>(number_text(*number, "."));
}

std::string number_text(double value, std::string_view decimal) {
  char digits[text::max_number_length];
  std::string result(
      digits,
      std::to_chars(digits, std::end(digits), value, std::chars_format::general, significant_digits).ptr);
  if (const std::size_t point = result.find('.'); point != std::string::npos) {
    result.replace(point, 1, decimal);
  }
  return result;
}

}  // namespace tm1flow::emulator::ti
