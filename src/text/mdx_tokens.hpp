#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow::text {

struct mdx_token {
  enum class type : std::uint8_t { name, word, string, symbol };

  /// Whether this is the keyword or symbol `lower_case`.
  bool is(std::string_view lower_case) const;
  /// A `[name]` without its brackets and escapes; a word as it is.
  std::string name() const;

  type kind = type::symbol;
  /// Part of the MDX, with any brackets or quotes.
  std::string_view text;
};

/// Everything but white space and comments. It never fails: judging the syntax is the server's job.
std::vector<mdx_token> tokenize_mdx(std::string_view mdx);

}  // namespace tm1flow::text
