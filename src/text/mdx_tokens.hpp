#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow::text {

struct mdx_token {
  enum class type : std::uint8_t { name, word, string, symbol };

  /// Whether this is the keyword or symbol `lower_case`.
  bool is(std::string_view lower_case) const;
  bool is_any(std::initializer_list<std::string_view> lower_case) const;
  /// A `[name]` without its brackets and escapes; a word as it is.
  std::string name() const;

  type kind = type::symbol;
  /// Part of the MDX, with any brackets or quotes.
  std::string_view text;
};

/// Everything but white space and comments. It never fails: judging the syntax is the server's job.
class mdx_tokens {
 public:
  explicit mdx_tokens(std::string_view mdx);

  auto begin() const { return tokens_.begin(); }
  auto end() const { return tokens_.end(); }
  std::size_t size() const { return tokens_.size(); }
  /// An empty token past either end.
  mdx_token operator[](std::size_t i) const { return i < size() ? tokens_[i] : mdx_token{}; }

  const std::vector<std::string_view>& line_comments() const { return line_comments_; }

 private:
  std::vector<mdx_token> tokens_;
  std::vector<std::string_view> line_comments_;
};

}  // namespace tm1flow::text
