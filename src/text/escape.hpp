#pragma once

#include <string>
#include <string_view>

namespace tm1flow::text {

/// `text` with each `mark` written twice, which is how MDX, OData and TI escape their closing marks.
std::string doubled(std::string_view text, char mark);

/// `[name]`.
std::string mdx_name(std::string_view name);

/// `('name')`, ready for a URL.
std::string odata_key(std::string_view name);

/// A TurboIntegrator expression for this text, on one line.
std::string ti_string(std::string_view text);

/// `text` for a URL's query.
std::string url_value(std::string_view text);

/// `name` with everything that Windows or Unix would read as more than a name percent-encoded.
std::string file_name_part(std::string_view name);

/// A whole file or folder name, with one more character encoded if it is `..`, a device or the like.
std::string safe_file_name(std::string name);

}  // namespace tm1flow::text
