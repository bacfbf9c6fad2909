#include <algorithm>
#include <unordered_map>
#include <utility>
#include <variant>

#include "emulator/common/scanner.hpp"
#include "emulator/ti/functions.hpp"
#include "emulator/ti/program.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::ti {
namespace {

using kind = node::kind;

constexpr dialect ti_dialect{.word_characters = "$."};
constexpr std::size_t max_number_length = 20;
constexpr std::size_t max_lines = 100'000;
constexpr std::uint8_t less = node::less;
constexpr std::uint8_t equal = node::equal;
constexpr std::uint8_t greater = node::greater;

struct infix {
  std::string_view symbol;
  int precedence;
  kind what;
  bool takes_text = false;
  std::uint8_t accepted = 0;
};

constexpr int negation_precedence = 2;
constexpr int sign_precedence = 6;
// A symbol comes before any that it starts with.
constexpr infix operators[] = {{"%", 0, kind::any},
                               {"&", 1, kind::all},
                               {"<>", 3, kind::comparison, false, less | greater},
                               {"<=", 3, kind::comparison, false, less | equal},
                               {">=", 3, kind::comparison, false, greater | equal},
                               {"<", 3, kind::comparison, false, less},
                               {">", 3, kind::comparison, false, greater},
                               {"=", 3, kind::comparison, false, equal},
                               {"@<>", 3, kind::comparison, true, less | greater},
                               {"@<=", 3, kind::comparison, true, less | equal},
                               {"@>=", 3, kind::comparison, true, greater | equal},
                               {"@<", 3, kind::comparison, true, less},
                               {"@>", 3, kind::comparison, true, greater},
                               {"@=", 3, kind::comparison, true, equal},
                               {"|", 4, kind::concatenate, true},
                               {"+", 4, kind::add},
                               {"-", 4, kind::subtract},
                               {"*", 5, kind::multiply},
                               {"/", 5, kind::divide},
                               {"\\", 5, kind::safe_divide},
                               {"^", 7, kind::power}};

struct symbol {
  std::uint32_t variable;
  bool is_text;
  /// The error counters have to be declared.
  bool is_visible = true;
};

class symbol_table {
 public:
  explicit symbol_table(const model::process& source) {
    for (const predefined_variable& v : predefined_variables) {
      add(v.name, v.is_text).is_visible = size_ <= static_cast<std::size_t>(predefined::prolog_errors);
    }
    for (const auto& p : source.parameters) add(p.name, std::holds_alternative<std::string>(p.value));
    for (const auto& v : source.variables) add(v.name, !v.is_numeric);
  }

  symbol* find(std::string_view name) {
    const auto found = symbols_.find(text::fold(name));
    return found == symbols_.end() ? nullptr : &found->second;
  }

  symbol& add(std::string_view name, bool is_text) { return symbols_[text::fold(name)] = {size_++, is_text}; }
  std::size_t size() const { return size_; }

 private:
  std::unordered_map<std::string, symbol> symbols_;
  std::uint32_t size_ = 0;
};

void expect_type(const node& given, bool is_text) {
  if (given.is_text != is_text) {
    throw bad_request(is_text ? "invalid string expression" : "invalid numeric expression");
  }
}

void adopt(node& parent, node child, bool is_text) {
  expect_type(child, is_text);
  scanner::limit_depth(child.height + 1U);
  parent.height = std::max(parent.height, static_cast<std::uint8_t>(child.height + 1));
  parent.operands.push_back(std::move(child));
}

/// A procedure without its comments and line breaks. A server joins lines even inside a word or a string.
struct joined_lines {
  explicit joined_lines(const std::string& source) {
    bool in_string = false;
    bool in_comment = false;
    for (std::size_t i = 0; i < source.size(); ++i) {
      const char c = source[i];
      if (c == '\r' || c == '\n') {
        if (c == '\n' || source[i + 1] != '\n') line_ends.push_back(text.size());
        in_comment = false;
        continue;
      }
      in_comment |= c == '#' && !in_string;
      if (in_comment) continue;
      in_string ^= c == '\'';
      text += c;
    }
  }

  std::size_t line_at(std::size_t position) const {
    return 1 + static_cast<std::size_t>(std::ranges::upper_bound(line_ends, position) - line_ends.begin());
  }

  std::string text;
  std::vector<std::size_t> line_ends;
};

class procedure_compiler {
 public:
  procedure_compiler(const std::string& source, symbol_table& symbols)
      : source_(source), in_(source_.text, ti_dialect), symbols_(symbols) {}

  std::vector<statement> compile() {
    while (!in_.at_end()) {
      const std::size_t line = source_.line_at(in_.position());
      if (std::exchange(line_, line) != line && ++lines_of_code_ > max_lines) {
        throw bad_request("more than 100,000 lines of code");
      }
      if (in_.accept(';')) continue;
      parse_statement();
      in_.expect(';');
    }
    if (!blocks_.empty()) {
      throw bad_request(blocks_.back().is_loop ? "WHILE without END" : "IF without ENDIF");
    }
    return std::move(code_);
  }

  std::size_t line() const { return line_; }

 private:
  struct block {
    bool is_loop;
    /// The test that has yet to learn where it jumps. None after `Else`.
    std::optional<std::size_t> test;
    std::vector<std::size_t> jumps_to_end = {};
  };

  std::size_t emit(statement::kind what, node value = {}, std::size_t target = 0) {
    code_.push_back({what, line_, target, std::move(value)});
    return code_.size() - 1;
  }

  std::size_t emit_test(node condition) {
    expect_type(condition, false);
    return emit(statement::kind::jump_unless, std::move(condition));
  }

  node parenthesized() {
    in_.expect('(');
    node inner = value(0);
    in_.expect(')');
    return inner;
  }

  block& innermost(bool is_loop, std::string_view keyword) {
    if (blocks_.empty() || blocks_.back().is_loop != is_loop) {
      throw bad_request(in_quotes(keyword) + " is out of place");
    }
    return blocks_.back();
  }

  void next_branch(bool has_condition, std::string_view keyword) {
    block& open = innermost(false, keyword);
    if (!open.test) throw bad_request(in_quotes(keyword) + " after ELSE");
    open.jumps_to_end.push_back(emit(statement::kind::jump));
    code_[*open.test].target = code_.size();
    open.test = has_condition ? std::optional(emit_test(parenthesized())) : std::nullopt;
  }

  void close_block(bool is_loop, std::string_view keyword) {
    const block& open = innermost(is_loop, keyword);
    if (is_loop) emit(statement::kind::jump, {}, *open.test);
    if (open.test) code_[*open.test].target = code_.size();
    for (const std::size_t jump : open.jumps_to_end) code_[jump].target = code_.size();
    blocks_.pop_back();
  }

  void parse_if() {
    in_.expect('(');
    node condition = value(0);
    if (in_.accept(')')) {
      blocks_.push_back({false, emit_test(std::move(condition))});
    } else {
      emit(statement::kind::evaluate, choice(std::move(condition), 0));
    }
  }

  void declare() {
    in_.expect('(');
    const std::string name = in_.quoted('\'', '\'');
    in_.expect(')');
    symbol* known = symbols_.find(name);
    if (known == nullptr || known->variable >= predefined_variables.size()) {
      throw not_implemented("A global variable of one's own");
    }
    known->is_visible = true;
  }

  void assign(std::string_view name) {
    node given = value(0);
    const symbol* known = symbols_.find(name);
    const symbol target = known != nullptr && known->is_visible ? *known : symbols_.add(name, given.is_text);
    expect_type(given, target.is_text);
    emit(statement::kind::assign, std::move(given), target.variable);
  }

  void parse_statement() {
    const std::string name = text::fold(in_.word());
    if (name == "if") return parse_if();
    if (name == "elseif" || name == "else") return next_branch(name == "elseif", name);
    if (name == "endif" || name == "end") return close_block(name == "end", name);
    if (name == "while") return blocks_.push_back({true, emit_test(parenthesized())});
    if (name == "numericglobalvariable" || name == "stringglobalvariable") return declare();
    if (in_.accept('=')) return assign(name);
    emit(statement::kind::evaluate, function_call(name, 0));
  }

  const infix* accept_operator(int lowest_precedence) {
    const char next = in_.peek();
    for (const infix& candidate : operators) {
      if (candidate.symbol.front() == next && candidate.precedence >= lowest_precedence &&
          in_.accept(candidate.symbol)) {
        return &candidate;
      }
    }
    return nullptr;
  }

  node value(std::size_t depth, int lowest_precedence = 0) {
    scanner::limit_depth(depth);
    node left = operand(depth);
    while (const infix* next = accept_operator(lowest_precedence)) {
      node both{next->what, next->what == kind::concatenate, next->accepted};
      adopt(both, std::move(left), next->takes_text);
      adopt(both, value(depth + 1, next->precedence + 1), next->takes_text);
      left = std::move(both);
    }
    return left;
  }

  node prefixed(kind what, int precedence, std::size_t depth) {
    node result{what};
    if (what != kind::negation) adopt(result, {}, false);
    adopt(result, value(depth + 1, precedence), false);
    return result;
  }

  node operand(std::size_t depth) {
    if (in_.peek() == '\'') return {.is_text = true, .text = in_.quoted('\'', '\'')};
    if (in_.accept('~')) return prefixed(kind::negation, negation_precedence, depth);
    if (in_.accept('-')) return prefixed(kind::subtract, sign_precedence, depth);
    if (in_.accept('+')) return prefixed(kind::add, sign_precedence, depth);
    if (in_.accept('(')) {
      node inner = value(depth + 1);
      in_.expect(')');
      return inner;
    }
    const std::string_view rest = std::string_view(source_.text).substr(in_.position());
    if (const auto number = in_.number()) {
      if (rest.find_first_not_of("0123456789.") > max_number_length && rest.size() > max_number_length) {
        throw bad_request("numeric constant too long");
      }
      return {.number = *number};
    }
    return named(text::fold(in_.word()), depth);
  }

  node named(const std::string& name, std::size_t depth) {
    if (name == "if") {
      in_.expect('(');
      return choice(value(depth + 1), depth);
    }
    const symbol* known = in_.peek() == '(' ? nullptr : symbols_.find(name);
    if (known == nullptr || !known->is_visible) return function_call(name, depth);
    return {.what = kind::variable, .is_text = known->is_text, .variable = known->variable};
  }

  /// The rest of `If(condition, a, b)`.
  node choice(node condition, std::size_t depth) {
    in_.expect(',');
    node first = value(depth + 1);
    node result{kind::choice, first.is_text};
    adopt(result, std::move(condition), false);
    adopt(result, std::move(first), result.is_text);
    in_.expect(',');
    adopt(result, value(depth + 1), result.is_text);
    in_.expect(')');
    return result;
  }

  node function_call(const std::string& name, std::size_t depth) {
    const builtin* function = find_builtin(name);
    if (function == nullptr) {
      throw bad_request('"' + name + "\" is undefined, or is not implemented by the emulator");
    }
    node result{.what = kind::call, .is_text = function->gives_text(), .function = function};
    if (in_.accept('(') && !in_.accept(')')) {
      do {
        const auto is_text = function->takes_text(result.operands.size());
        if (!is_text) throw bad_request('"' + name + "\" has too many arguments");
        adopt(result, value(depth + 1), *is_text);
      } while (in_.accept(','));
      in_.expect(')');
    }
    if (result.operands.size() < function->least_arguments()) {
      throw bad_request('"' + name + "\" has too few arguments");
    }
    return result;
  }

  joined_lines source_;
  scanner in_;
  symbol_table& symbols_;
  std::vector<statement> code_;
  std::vector<block> blocks_;
  std::size_t line_ = 0;
  std::size_t lines_of_code_ = 0;
};

}  // namespace

program compile(const model::process& source) {
  program result;
  symbol_table symbols(source);
  for (std::size_t p = 0; p < source.procedures.size() && !result.error; ++p) {
    procedure_compiler compiler(source.procedures[p], symbols);
    try {
      result.procedures[p] = compiler.compile();
    } catch (const refusal& cause) {
      result.error = {model::procedure_names[p], compiler.line(), cause.what()};
    }
  }
  result.variable_count = symbols.size();
  return result;
}

}  // namespace tm1flow::emulator::ti
