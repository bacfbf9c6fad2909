#include "text/mdx_outline.hpp"

#include <algorithm>
#include <ranges>

#include "text/mdx_tokens.hpp"

namespace tm1flow::text {

using enum mdx_token::type;

mdx_outline outline_mdx(std::string_view mdx) {
  const mdx_tokens tokens(mdx);
  mdx_outline outline;
  outline.has_with_clause = tokens[0].is("with");
  int depth = 0;
  bool in_axes = false;
  bool after_on = false;  // Before ON, a comma separates DIMENSION PROPERTIES.
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const mdx_token token = tokens[i];
    const mdx_token next = tokens[i + 1];
    depth += static_cast<int>(token.is_any({"(", "{"})) - static_cast<int>(token.is_any({")", "}"}));
    if (token.is("from")) {
      in_axes = false;
      if (next.kind == name || next.kind == word) outline.cube = next.name();
    } else if (depth == 0 && (token.is("select") || (in_axes && after_on && token.is(",")))) {
      in_axes = true;
      after_on = false;
      if (!next.text.empty() && !next.is_any({"non", "from"})) {
        outline.unsuppressed_axes.push_back(static_cast<std::size_t>(next.text.data() - mdx.data()));
      }
    } else if (depth == 0 && in_axes && token.is("on")) {
      after_on = true;
      ++outline.axes;
    }
  }
  return outline;
}

std::string with_non_empty(std::string mdx, const mdx_outline& outline) {
  for (const std::size_t axis : std::views::reverse(outline.unsuppressed_axes)) {
    mdx.insert(axis, " NON EMPTY ");
  }
  return mdx;
}

std::string first_dimension(std::string_view set) {
  const mdx_tokens tokens(set);
  const auto first = std::ranges::find(tokens, name, &mdx_token::kind);
  return first == tokens.end() ? std::string() : first->name();
}

}  // namespace tm1flow::text
