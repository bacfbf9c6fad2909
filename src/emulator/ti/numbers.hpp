#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tm1flow::emulator::ti {

struct separators {
  std::string_view decimal;
  std::string_view thousands;
};

/// Blank text is zero. Unless `exact`, reading stops at an exponent and keeps 15 digits.
std::optional<double> read_number(std::string_view text, const separators& marks, bool exact = true);

/// With 15 significant digits.
std::string number_text(double value, std::string_view decimal);

}  // namespace tm1flow::emulator::ti
