#include "emulator/ti/machine.hpp"

#include <cmath>

#include "emulator/common/refusal.hpp"
#include "emulator/ti/functions.hpp"

namespace tm1flow::emulator::ti {
namespace {

using kind = node::kind;

constexpr std::size_t max_text_bytes = std::size_t{64} << 20U;

double calculate(kind operation, double left, double right) {
  switch (operation) {
    case kind::add:
      return left + right;
    case kind::subtract:
      return left - right;
    case kind::multiply:
      return left * right;
    case kind::power:
      return std::pow(left, right);
    default:
      if (right == 0 && operation == kind::divide) throw bad_request("Division by zero");
      return right == 0 ? 0 : left / right;
  }
}

std::uint8_t outcome_of(std::partial_ordering order) {
  if (std::is_eq(order)) return node::equal;
  return std::is_lt(order) ? node::less : node::greater;
}

}  // namespace

bool machine::compare(node& source) {
  node& left = source.operands[0];
  node& right = source.operands[1];
  if (!left.is_text) {
    const double first = number(left);
    return (outcome_of(first <=> number(right)) & source.accepted) != 0;
  }
  const std::string first = text::fold(text(left));
  return (outcome_of(first <=> text::fold(text(right))) & source.accepted) != 0;
}

double machine::number(node& source) {
  std::vector<node>& operands = source.operands;
  switch (source.what) {
    case kind::literal:
      return source.number;
    case kind::variable:
      return numbers[source.variable];
    case kind::call:
      return source.function->run({*this, source});
    case kind::choice:
      return number(operands[number(operands[0]) != 0 ? 1 : 2]);
    case kind::negation:
      return number(operands[0]) == 0 ? 1 : 0;
    case kind::all:
      return number(operands[0]) != 0 && number(operands[1]) != 0 ? 1 : 0;
    case kind::any:
      return number(operands[0]) != 0 || number(operands[1]) != 0 ? 1 : 0;
    case kind::comparison:
      return compare(source) ? 1 : 0;
    default:
      break;
  }
  const double left = number(operands[0]);
  const double result = calculate(source.what, left, number(operands[1]));
  if (!std::isfinite(result)) throw bad_request("The result of a calculation is undefined");
  return result;
}

std::string_view machine::text(node& source) {
  if (source.what == kind::variable) return texts[source.variable];
  if (source.what == kind::choice) return text(source.operands[number(source.operands[0]) != 0 ? 1 : 2]);
  if (source.what == kind::call) source.function->run({*this, source});
  if (source.what == kind::concatenate) {
    source.text.assign(text(source.operands[0])).append(text(source.operands[1]));
  }
  if (source.text.size() > max_text_bytes) throw bad_request("A string is too long");
  return source.text;
}

}  // namespace tm1flow::emulator::ti
