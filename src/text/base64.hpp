#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tm1flow::text {

std::string to_base64(std::string_view bytes);

/// Nothing if `text` is not padded base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace tm1flow::text
