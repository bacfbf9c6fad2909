#pragma once

#include <string>
#include <string_view>

namespace tm1flow::text {

/// The form in which TM1 compares names: without spaces or letter case. For comparison only, never for
/// output.
std::string fold(std::string_view name);

bool same_name(std::string_view a, std::string_view b);

}  // namespace tm1flow::text
