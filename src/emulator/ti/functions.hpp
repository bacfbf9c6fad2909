#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "emulator/ti/program.hpp"

namespace tm1flow::emulator::ti {

class machine;

/// The arguments of one function call, evaluated on demand.
struct call {
  machine& state;
  node& source;

  std::size_t size() const { return source.operands.size(); }
  double number(std::size_t i) const;
  /// Valid until the function returns.
  std::string_view text(std::size_t i) const;
  /// A whole number of at least zero.
  std::size_t count(std::size_t i) const {
    return static_cast<std::size_t>(std::min(std::max(0.0, number(i)), 1e15));
  }

  /// How a function returns text.
  double give(std::string_view result) const {
    source.text = result;
    return 0;
  }
};

struct builtin {
  std::string_view folded_name;
  /// `n` or `s` for the result, a colon, and the same for each argument. The arguments after a `?` are
  /// optional, and a final `*` repeats the last one.
  std::string_view signature;
  double (*run)(const call&);

  bool gives_text() const { return signature.front() == 's'; }
  std::size_t least_arguments() const {
    return std::min(signature.find_first_of("?*"), signature.size()) - 2;
  }
  /// Nothing if there is no such argument.
  std::optional<bool> takes_text(std::size_t argument) const;
};

/// Null if there is none.
const builtin* find_builtin(std::string_view folded_name);

std::span<const builtin> value_functions();
std::span<const builtin> cube_functions();
std::span<const builtin> control_functions();

}  // namespace tm1flow::emulator::ti
