#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator {

/// What sets one language's tokens apart.
struct dialect {
  /// Allowed in words besides letters, digits and `_`.
  std::string_view word_characters = {};
  std::array<std::string_view, 2> line_comments = {};
  bool block_comments = false;
  int error_code = general_error;
};

/// Reads tokens for a recursive-descent parser. Every call first skips white space and comments.
class scanner {
 public:
  scanner(std::string_view text, const dialect& language) : text_(text), language_(language) {}

  bool at_end();
  /// The next character, or zero at the end.
  char peek();
  bool accept(char symbol);
  bool accept(std::string_view symbols);
  void expect(char symbol);
  void expect_end();

  /// The next word, or nothing if something else comes next.
  std::string_view peek_word();
  std::string_view word();
  /// Takes the next word if it is `keyword`, in any case.
  bool accept_word(std::string_view keyword);
  void expect_word(std::string_view keyword);

  /// Text between `open` and `close`, in which `close` is doubled.
  std::string quoted(char open, char close);
  /// An unsigned number, if one comes next.
  std::optional<double> number();
  /// A whole number that is not negative. It has to come next.
  std::size_t count();

  /// Of the next token, in bytes.
  std::size_t position();

  [[noreturn]] void fail();

  /// Refuses a syntax tree that is deep enough to endanger the stack.
  static void limit_depth(std::size_t depth);

 private:
  void skip_blanks();
  bool skip_comment();
  template <class Number>
  Number read_number();

  std::string_view text_;
  dialect language_;
  std::size_t position_ = 0;
};

}  // namespace tm1flow::emulator
