#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tm1flow::text {

// What the text of a query proves about the cells that it touches. In doubt, it proves nothing.

/// The column in which every cell of `mdx` has `element`, or something below it, from `dimension`.
std::optional<std::string> column_confined_to(std::string_view mdx, std::string_view dimension,
                                              std::string_view element);

/// Whether its result can depend on other cells than its own, as through a filter on values.
bool may_look_at_other_cells(std::string_view mdx);

bool mentions(std::string_view mdx, std::string_view name);

}  // namespace tm1flow::text
