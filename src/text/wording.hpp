#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Words as users type them in settings, and as messages give them back.
namespace tm1flow::text {

/// `'name'`.
std::string quote(std::string_view name);

/// `'a', 'b'`.
std::string quote_all(const std::vector<std::string>& names);

/// `; did you mean 'name'?` for the known name nearest to `typed`, or nothing if none is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

/// A sentence to add to an error about `text` if it holds a no-break space, as text from a web page may.
std::string no_break_space_hint(std::string_view text);

/// `1 cell`, `2 cells`.
std::string counted(std::uint64_t count, std::string_view noun);

/// `1.5 s`.
std::string seconds_text(std::chrono::duration<double> time);

/// Without the white space around it.
std::string_view trim(std::string_view text);

// These throw `errc::invalid_argument`.

/// true, yes, on and 1 and their opposites, in any case.
bool parse_switch(std::string_view text);
/// One character, or the word tab.
char parse_character(std::string_view text);
std::size_t parse_count(std::string_view text);
std::chrono::milliseconds parse_seconds(std::string_view text);

}  // namespace tm1flow::text
