#pragma once

#include <string_view>

namespace tm1flow::cli {

/// YAML joins the lines of all text but a `|` block, which lets a `--` comment swallow the lines after it,
/// WHERE included. Throws `errc::invalid_argument` if that has happened to `mdx`, which was read from `yaml`.
void refuse_folded_comments(std::string_view mdx, std::string_view yaml);

}  // namespace tm1flow::cli
