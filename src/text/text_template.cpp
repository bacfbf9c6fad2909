#include "text/text_template.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "text/escape.hpp"
#include "text/mdx_tokens.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::text {
namespace {

constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

// Takes the name that follows a `$`. Empty if none does.
std::string_view take_name(std::string_view& text) {
  if (text.starts_with('{')) {
    // From 2, since the names of control dimensions start with a brace.
    const std::size_t close = text.find('}', 2);
    if (close == std::string_view::npos) refuse("${ is not closed");
    const std::string_view name = text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    return name;
  }
  const std::string_view name = text.substr(0, text.find_first_not_of(name_letters));
  text.remove_prefix(name.size());
  return name;
}

std::size_t index_of(std::string_view name, const std::vector<std::string>& names) {
  const auto found = std::ranges::find_if(names, [&](const auto& known) { return same_name(known, name); });
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::string known;
  for (const auto& one : names) known += (known.empty() ? "${" : ", ${") + one + '}';
  refuse("unknown placeholder $" + std::string(name) + ". param_set_mdx_list gives " +
         (known.empty() ? "none" : known) + ". Write $$ for a dollar sign");
}

// `before` is the part of `token` that precedes a placeholder.
std::string closing_marks(const mdx_token& token, std::string_view before) {
  if (token.kind == mdx_token::type::name) return "]";
  if (token.kind != mdx_token::type::string) return {};
  // A string may hold MDX itself, as in StrToMember("[Period].[$Period]").
  const std::string inner = std::string(before.substr(1)) + '_';
  const mdx_tokens inner_tokens(inner);
  const bool in_brackets = inner_tokens[inner_tokens.size() - 1].kind == mdx_token::type::name;
  return std::string(in_brackets ? "]" : "") + before.front();
}

}  // namespace

text_template::text_template(std::string_view text, const std::vector<std::string>& names) {
  for (std::size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
    text_ += text.substr(0, dollar + 1);
    text.remove_prefix(dollar + 1);
    if (text.starts_with('$')) {
      text.remove_prefix(1);
    } else if (const auto name = take_name(text); !name.empty()) {
      placeholders_.push_back({text_.size() - 1, index_of(name, names), {}});
    }
  }
  text_ += text;
}

text_template text_template::mdx(std::string_view text, const std::vector<std::string>& names) {
  text_template result(text, names);
  const mdx_tokens tokens(result.text_);
  for (auto& one : result.placeholders_) {
    const char* const place = result.text_.data() + one.offset;
    const auto token = std::ranges::partition_point(tokens, [&](const mdx_token& candidate) {
      return candidate.text.data() + candidate.text.size() <= place;
    });
    if (token == tokens.end() || token->text.data() > place) continue;
    one.closing_marks = closing_marks(*token, {token->text.data(), place});
    if (one.closing_marks.empty()) {
      refuse("the placeholder for " + quote(names[one.name]) +
             " must be inside brackets or quotes, as in [${" + names[one.name] + "}]");
    }
  }
  // What is left stands in a comment.
  std::erase_if(result.placeholders_, [](const placeholder& one) { return one.closing_marks.empty(); });
  return result;
}

text_template text_template::file_name(std::string_view text, const std::vector<std::string>& names) {
  return {text, names};
}

bool text_template::uses(std::size_t name) const {
  return std::ranges::find(placeholders_, name, &placeholder::name) != placeholders_.end();
}

std::string text_template::fill(std::span<const std::string> values) const {
  std::string filled;
  std::size_t copied = 0;
  for (const auto& one : placeholders_) {
    std::string value = one.closing_marks.empty() ? file_name_part(values[one.name]) : values[one.name];
    for (const char mark : one.closing_marks) value = doubled(value, mark);
    filled.append(text_, copied, one.offset - copied).append(value);
    copied = one.offset + 1;
  }
  return filled.append(text_, copied);
}

}  // namespace tm1flow::text
