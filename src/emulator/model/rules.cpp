#include "emulator/model/rules.hpp"

#include <utility>

#include "emulator/common/scanner.hpp"

namespace tm1flow::emulator::model {
namespace {

class rule_parser {
 public:
  explicit rule_parser(std::string_view source) : in_(source, {.line_comments = {"#"}}) {}

  std::vector<rule> rules() {
    std::vector<rule> result;
    // Rule cells already behave as unfed cells do under SKIPCHECK.
    if (in_.accept_word("skipcheck")) in_.expect(';');
    while (!in_.at_end()) {
      if (in_.accept_word("feeders")) {
        in_.expect(';');
        if (!in_.at_end()) throw not_implemented("A feeder");
      } else {
        result.push_back(statement());
      }
    }
    return result;
  }

 private:
  rule statement() {
    refuse_word();
    rule result{names(), {}};
    in_.expect('=');
    if (!in_.accept_word("n")) throw not_implemented("A rule without 'N:'");
    in_.expect(':');
    sum(0);
    in_.expect(';');
    result.formula = std::exchange(formula_, {});
    return result;
  }

  void refuse_word() {
    if (!in_.peek_word().empty()) throw not_implemented(in_quotes(in_.peek_word()) + " in a rule");
  }

  std::vector<rule_name> names() {
    std::vector<rule_name> result;
    in_.expect('[');
    if (in_.accept(']')) return result;
    do {
      rule_name& name = result.emplace_back();
      name.element = in_.quoted('\'', '\'');
      if (in_.accept(':')) name.dimension = std::exchange(name.element, in_.quoted('\'', '\''));
    } while (in_.accept(','));
    in_.expect(']');
    return result;
  }

  void sum(std::size_t depth) {
    product(depth);
    for (char symbol = in_.peek(); symbol == '+' || symbol == '-'; symbol = in_.peek()) {
      in_.expect(symbol);
      product(depth);
      formula_.push_back({symbol == '+' ? rule_operation::add : rule_operation::subtract});
    }
  }

  void product(std::size_t depth) {
    operand(depth);
    for (;;) {
      auto operation = rule_operation::multiply;
      if (in_.accept('/')) {
        operation = rule_operation::divide;
      } else if (in_.accept('\\')) {
        operation = rule_operation::safe_divide;
      } else if (!in_.accept('*')) {
        return;
      }
      operand(depth);
      formula_.push_back({operation});
    }
  }

  void operand(std::size_t depth) {
    scanner::limit_depth(depth);
    refuse_word();
    if (in_.accept('(')) {
      sum(depth + 1);
      in_.expect(')');
    } else if (in_.accept('-')) {
      formula_.push_back({rule_operation::constant, 0});
      operand(depth + 1);
      formula_.push_back({rule_operation::subtract});
    } else if (const auto number = in_.number()) {
      formula_.push_back({rule_operation::constant, *number});
    } else {
      formula_.push_back({rule_operation::reference, 0, names()});
    }
  }

  scanner in_;
  std::vector<rule::step> formula_;
};

}  // namespace

std::vector<rule> parse_rules(std::string_view source) {
  return rule_parser(source).rules();
}

}  // namespace tm1flow::emulator::model
