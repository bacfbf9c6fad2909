#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tm1flow::emulator {

inline bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

inline std::size_t character_count(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

/// Where the character with this index starts, or the end.
inline std::size_t byte_offset(std::string_view text, std::size_t index) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!continues_character(text[i]) && index-- == 0) return i;
  }
  return text.size();
}

/// Where `part` first occurs, in characters from 1. Zero if it does not.
inline std::size_t position_of(std::string_view part, std::string_view text) {
  const std::size_t found = text.find(part);
  return found == std::string_view::npos ? 0 : character_count(text.substr(0, found)) + 1;
}

std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);

enum class charset : std::uint8_t { utf8, windows_1252, latin_1 };

std::string to_utf8(std::string_view bytes, charset from);
/// A character that the set lacks becomes `?`.
std::string from_utf8(std::string_view text, charset to);

std::string character_for(char32_t code);
/// Of the first character. Zero for empty text.
char32_t code_of(std::string_view text);

}  // namespace tm1flow::emulator
