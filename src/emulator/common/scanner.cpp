#include "emulator/common/scanner.hpp"

#include <algorithm>
#include <charconv>

#include "emulator/common/utf8.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator {
namespace {

constexpr std::size_t max_depth = 128;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

}  // namespace

bool scanner::skip_comment() {
  const std::string_view rest = text_.substr(position_);
  if (language_.block_comments && rest.starts_with("/*")) {
    const std::size_t end = rest.find("*/", 2);
    if (end == std::string_view::npos) fail();
    position_ += end + 2;
    return true;
  }
  const auto opens = [&](std::string_view mark) { return !mark.empty() && rest.starts_with(mark); };
  if (std::ranges::none_of(language_.line_comments, opens)) return false;
  position_ += std::min(rest.find_first_of("\r\n"), rest.size());
  return true;
}

void scanner::skip_blanks() {
  do {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
  } while (skip_comment());
}

bool scanner::at_end() {
  skip_blanks();
  return position_ == text_.size();
}

char scanner::peek() {
  return at_end() ? '\0' : text_[position_];
}

bool scanner::accept(char symbol) {
  if (peek() != symbol) return false;
  ++position_;
  return true;
}

bool scanner::accept(std::string_view symbols) {
  if (!text_.substr(position()).starts_with(symbols)) return false;
  position_ += symbols.size();
  return true;
}

std::size_t scanner::position() {
  skip_blanks();
  return position_;
}

void scanner::expect(char symbol) {
  if (!accept(symbol)) fail();
}

void scanner::expect_end() {
  if (!at_end()) fail();
}

std::string_view scanner::peek_word() {
  if (is_digit(peek())) return {};
  const std::string_view rest = text_.substr(position_);
  const auto in_word = [&](char c) {
    return is_letter(c) || is_digit(c) || language_.word_characters.find(c) != std::string_view::npos;
  };
  return {rest.begin(), std::ranges::find_if_not(rest, in_word)};
}

std::string_view scanner::word() {
  const std::string_view next = peek_word();
  if (next.empty()) fail();
  position_ += next.size();
  return next;
}

bool scanner::accept_word(std::string_view keyword) {
  const std::string_view next = peek_word();
  if (next.size() != keyword.size() || !text::same_name(next, keyword)) return false;
  position_ += next.size();
  return true;
}

void scanner::expect_word(std::string_view keyword) {
  if (!accept_word(keyword)) fail();
}

std::string scanner::quoted(char open, char close) {
  expect(open);
  std::string content;
  for (;;) {
    const std::size_t end = text_.find(close, position_);
    if (end == std::string_view::npos) fail();
    content += text_.substr(position_, end - position_);
    position_ = end + 1;
    if (!text_.substr(position_).starts_with(close)) return content;
    content += text_[position_++];
  }
}

template <class Number>
Number scanner::read_number() {
  skip_blanks();
  Number value = 0;
  const auto parsed = std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
  if (parsed.ec != std::errc{}) fail();
  position_ = static_cast<std::size_t>(parsed.ptr - text_.data());
  return value;
}

std::optional<double> scanner::number() {
  if (!is_digit(peek()) && peek() != '.') return std::nullopt;
  return read_number<double>();
}

std::size_t scanner::count() {
  return read_number<std::size_t>();
}

void scanner::fail() {
  const std::string_view rest = text_.substr(position_);
  std::size_t length = std::min<std::size_t>(rest.size(), 40);
  // The excerpt goes into JSON, so it must not end inside a UTF-8 sequence.
  while (length < rest.size() && continues_character(rest[length])) ++length;
  throw bad_request("Syntax error at or near: " + in_quotes(rest.substr(0, length)) +
                        ", character position " + std::to_string(position_),
                    language_.error_code);
}

void scanner::limit_depth(std::size_t depth) {
  if (depth > max_depth) {
    throw bad_request("The expression is nested more than " + std::to_string(max_depth) + " levels deep.");
  }
}

}  // namespace tm1flow::emulator
