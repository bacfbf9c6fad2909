#include "emulator/ti/functions.hpp"

#include "emulator/ti/machine.hpp"

namespace tm1flow::emulator::ti {

double call::number(std::size_t i) const {
  return state.number(source.operands[i]);
}

std::string_view call::text(std::size_t i) const {
  return state.text(source.operands[i]);
}

std::optional<bool> builtin::takes_text(std::size_t argument) const {
  for (const char type : signature.substr(2)) {
    if (type == '*') return signature[signature.size() - 2] == 's';
    if (type != '?' && argument-- == 0) return type == 's';
  }
  return std::nullopt;
}

const builtin* find_builtin(std::string_view folded_name) {
  for (const auto table : {cube_functions(), value_functions(), control_functions()}) {
    const auto found = std::ranges::find(table, folded_name, &builtin::folded_name);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

}  // namespace tm1flow::emulator::ti
