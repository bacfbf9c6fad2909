#include "emulator/mdx/parser.hpp"

#include <algorithm>
#include <array>

#include "emulator/common/scanner.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::mdx {
namespace {

using kind = expression::kind;

constexpr dialect mdx_dialect{.line_comments = {"--", "//"}, .block_comments = true, .error_code = mdx_error};
constexpr std::array axis_names{"columns", "rows", "pages", "sections", "chapters"};
constexpr std::array reserved_words{"select", "from", "where", "on", "with", "as"};
// After an unbracketed name only these are methods; any other word continues the name.
constexpr std::array method_names{"allmembers", "children", "currentmember", "defaultmember",
                                  "leaves",     "members",  "parent"};

struct infix {
  std::string_view symbol;
  int precedence;
};

constexpr int negation_precedence = 2;
// A symbol comes before any that it starts with.
constexpr infix operators[] = {{"or", 0}, {"and", 1}, {"<>", 3}, {"<=", 3}, {">=", 3}, {"<", 3}, {">", 3},
                               {"=", 3},  {"+", 4},   {"-", 4},  {"*", 5},  {"/", 5},  {":", 6}};

template <std::size_t Size>
bool is_one_of(std::string_view word, const std::array<const char*, Size>& words) {
  return std::count(words.begin(), words.end(), text::fold(word)) != 0;
}

void adopt(expression& parent, expression child) {
  parent.height = std::max(parent.height, child.height + 1);
  scanner::limit_depth(parent.height);
  parent.arguments.push_back(std::move(child));
}

expression call(std::string_view function, expression first_argument) {
  expression result{kind::call, std::string(function)};
  adopt(result, std::move(first_argument));
  return result;
}

class parser {
 public:
  explicit parser(std::string_view source) : in_(source, mdx_dialect) {}

  expression whole_expression() {
    expression result = value(0);
    in_.expect_end();
    return result;
  }

  select_statement statement() {
    select_statement result;
    if (in_.accept_word("with")) {
      do {
        result.members.push_back(calculated_member());
      } while (!in_.accept_word("select"));
    } else {
      in_.expect_word("select");
    }
    if (!in_.accept_word("from")) {
      do {
        result.axes.push_back(axis());
      } while (in_.accept(','));
      in_.expect_word("from");
    }
    if (in_.peek() == '(') throw not_implemented("An MDX subselect");
    result.cube = name_part();
    if (in_.accept_word("where")) result.slicer = value(0);
    if (in_.accept_word("cell")) throw not_implemented("CELL PROPERTIES");
    in_.accept(';');
    in_.expect_end();
    order_axes(result.axes);
    return result;
  }

 private:
  static void order_axes(std::vector<select_statement::axis>& axes) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const auto found = std::ranges::find(axes, i, &select_statement::axis::number);
      if (found == axes.end()) {
        throw bad_request("Axis " + std::to_string(i) + " is missing, or another is repeated.", mdx_error);
      }
      if (&*found != &axes[i]) std::swap(*found, axes[i]);
    }
  }

  select_statement::calculated_member calculated_member() {
    if (in_.accept_word("set")) throw not_implemented("WITH SET");
    in_.expect_word("member");
    expression name = path(0);
    in_.expect_word("as");
    expression definition = value(0);
    if (in_.accept(',')) throw not_implemented("A property of a calculated member");
    return {std::move(name), std::move(definition)};
  }

  select_statement::axis axis() {
    const bool non_empty = in_.accept_word("non");
    if (non_empty) in_.expect_word("empty");
    select_statement::axis result{0, non_empty, value(0)};
    in_.accept_word("dimension");
    if (in_.accept_word("properties")) {
      do {
        result.properties.push_back(path(0));
      } while (in_.accept(','));
    }
    in_.expect_word("on");
    result.number = axis_number();
    return result;
  }

  std::size_t axis_number() {
    for (std::size_t i = 0; i < axis_names.size(); ++i) {
      if (in_.accept_word(axis_names[i])) return i;
    }
    const bool wrapped = in_.accept_word("axis");
    if (wrapped) in_.expect('(');
    const std::size_t number = in_.count();
    if (wrapped) in_.expect(')');
    return number;
  }

  expression value(std::size_t depth, int lowest_precedence = 0) {
    scanner::limit_depth(depth);
    expression left =
        in_.accept_word("not") ? call("not", value(depth + 1, negation_precedence)) : operand(depth);
    while (const infix* next = accept_operator(lowest_precedence)) {
      left = call(next->symbol, std::move(left));
      adopt(left, value(depth + 1, next->precedence + 1));
    }
    return left;
  }

  const infix* accept_operator(int lowest_precedence) {
    const char next = in_.peek();
    // Sets of thousands of tuples come this way.
    if (next == ',' || next == ')') return nullptr;
    for (const infix& candidate : operators) {
      if (candidate.precedence < lowest_precedence) continue;
      const bool is_word = candidate.precedence < negation_precedence;
      if (is_word ? in_.accept_word(candidate.symbol) : in_.accept(candidate.symbol)) return &candidate;
    }
    return nullptr;
  }

  expression operand(std::size_t depth) {
    const char next = in_.peek();
    if (in_.accept('{')) return methods(list({kind::set}, '}', depth), depth);
    if (in_.accept('(')) return methods(list({kind::tuple}, ')', depth), depth);
    if (next == '"' || next == '\'') return {kind::text, in_.quoted(next, next)};
    const bool negative = in_.accept('-');
    if (const auto number = in_.number()) {
      return {.what = kind::number, .number = negative ? -*number : *number};
    }
    if (negative) in_.fail();
    return path(depth);
  }

  expression list(expression parent, char close, std::size_t depth) {
    if (in_.accept(close)) return parent;
    do {
      adopt(parent, value(depth + 1));
    } while (in_.accept(','));
    in_.expect(close);
    return parent;
  }

  std::string name_part() {
    if (in_.peek() == '[') return in_.quoted('[', ']');
    if (is_one_of(in_.peek_word(), reserved_words)) in_.fail();
    return std::string(in_.word());
  }

  expression path(std::size_t depth) {
    bool bare = in_.peek() != '[';
    expression name{bare ? kind::word : kind::name};
    name.parts.push_back(name_part());
    if (bare && in_.accept('(')) return methods(list({kind::call, name.parts.front()}, ')', depth), depth);
    while (in_.accept('.')) {
      name.what = kind::name;
      if (name.parts.size() == 1 && in_.accept('(')) {
        return list({kind::cube_reference, name.parts.front()}, ')', depth);
      }
      in_.accept('&');
      const std::string_view word = in_.peek_word();
      if (!word.empty() && (!bare || is_one_of(word, method_names))) {
        return methods(method(std::move(name), depth), depth);
      }
      bare = !word.empty();
      name.parts.push_back(name_part());
    }
    return name;
  }

  expression method(expression subject, std::size_t depth) {
    expression result = call(in_.word(), std::move(subject));
    if (in_.accept('(')) return list(std::move(result), ')', depth);
    return result;
  }

  expression methods(expression subject, std::size_t depth) {
    while (in_.accept('.')) subject = method(std::move(subject), depth);
    return subject;
  }

  scanner in_;
};

}  // namespace

select_statement parse_select(std::string_view source) {
  return parser(source).statement();
}

expression parse_expression(std::string_view source) {
  return parser(source).whole_expression();
}

}  // namespace tm1flow::emulator::mdx
