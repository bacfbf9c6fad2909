#pragma once

#include <string>
#include <string_view>

namespace tm1flow::text {

/// The form in which TM1 compares names: without spaces or letter case. For comparison only, never for
/// output.
std::string fold(std::string_view name);

/// The same for a server whose `UnicodeUpperLowerCase` is off: only ASCII letters lose their case.
std::string fold_ascii(std::string_view name);

bool same_name(std::string_view a, std::string_view b);

// A column is called `Dimension` or `Dimension:Hierarchy`. Neither name can hold a colon.

std::string column_name(const std::string& dimension, const std::string& hierarchy);
std::string_view dimension_of_column(std::string_view column);
/// Empty for the default one.
std::string_view hierarchy_of_column(std::string_view column);

}  // namespace tm1flow::text
