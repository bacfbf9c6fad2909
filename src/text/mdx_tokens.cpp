#include "text/mdx_tokens.hpp"

#include <algorithm>

#include "text/names.hpp"

namespace tm1flow::text {
namespace {

bool in_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

// A doubled closing mark does not close.
std::size_t enclosed_length(std::string_view text, std::string_view close) {
  std::size_t length = length_through(text, close, 1);
  while (text.substr(length).starts_with(close)) length = length_through(text, close, length + 1);
  return length;
}

std::size_t blank_length(std::string_view text) {
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  return std::min(text.find_first_not_of(" \t\r\n"), text.size());
}

mdx_token first_token(std::string_view text) {
  using enum mdx_token::type;
  if (text.front() == '[') return {name, text.substr(0, enclosed_length(text, "]"))};
  if (text.front() == '"' || text.front() == '\'') {
    return {string, text.substr(0, enclosed_length(text, text.substr(0, 1)))};
  }
  if (in_word(text.front())) return {word, {text.begin(), std::ranges::find_if_not(text, in_word)}};
  return {symbol, text.substr(0, 1)};
}

}  // namespace

bool mdx_token::is(std::string_view lower_case) const {
  return text.size() == lower_case.size() &&
         (kind == type::word ? fold(text) == lower_case : text == lower_case);
}

bool mdx_token::is_any(std::initializer_list<std::string_view> lower_case) const {
  return std::ranges::any_of(lower_case, [this](std::string_view one) { return is(one); });
}

std::string mdx_token::name() const {
  if (kind != type::name) return std::string(text);
  std::string plain;
  for (std::size_t i = 1; i + 1 < text.size(); i += text[i] == ']' ? 2U : 1U) plain += text[i];
  return plain;
}

mdx_tokens::mdx_tokens(std::string_view mdx) {
  while (!mdx.empty()) {
    if (mdx.starts_with("--") || mdx.starts_with("//")) {
      mdx.remove_prefix(line_comments_.emplace_back(mdx.substr(0, mdx.find_first_of("\r\n"))).size());
    } else {
      const std::size_t blank = blank_length(mdx);
      mdx.remove_prefix(blank > 0 ? blank : tokens_.emplace_back(first_token(mdx)).text.size());
    }
  }
}

}  // namespace tm1flow::text
