#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow::text {

/// The little that a client needs to know of a query before it runs. Coordinates never come from here.
struct mdx_outline {
  /// Empty if there is no FROM.
  std::string cube;
  std::size_t axes = 0;
  bool has_with_clause = false;
  /// Offsets of the axes that lack NON EMPTY.
  std::vector<std::size_t> unsuppressed_axes;
};

mdx_outline outline_mdx(std::string_view mdx);

std::string with_non_empty(std::string mdx, const mdx_outline& outline);

/// The first `[name]` of a set expression, which is its dimension. Empty if there is none.
std::string first_dimension(std::string_view set);

}  // namespace tm1flow::text
