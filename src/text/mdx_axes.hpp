#pragma once

#include <string>
#include <string_view>

namespace tm1flow::text {

// Queries that are made from a user's.

/// The same query with at most one tuple on each axis, empty or not.
std::string with_first_tuples_only(std::string_view mdx);

/// Without `DIMENSION PROPERTIES`.
std::string without_properties(std::string_view mdx);

}  // namespace tm1flow::text
