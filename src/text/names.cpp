#include "text/names.hpp"

#include <algorithm>

#include <unicode/uchar.h>
#include <unicode/unistr.h>

namespace tm1flow::text {
namespace {

// Letter by letter: full case folding would make "Maße" and "Masse" one name.
std::string fold_unicode(std::string_view name) {
  const auto source = icu::UnicodeString::fromUTF8(name);
  icu::UnicodeString folded;
  for (int i = 0; i < source.length(); i = source.moveIndex32(i, 1)) {
    if (source[i] != u' ') folded.append(u_foldCase(source.char32At(i), U_FOLD_CASE_DEFAULT));
  }
  std::string result;
  return folded.toUTF8String(result);
}

}  // namespace

std::string fold(std::string_view name) {
  if (std::ranges::any_of(name, [](unsigned char c) { return c >= 0x80; })) return fold_unicode(name);
  return fold_ascii(name);
}

std::string fold_ascii(std::string_view name) {
  std::string folded;
  folded.reserve(name.size());
  for (const char c : name) {
    if (c != ' ') folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return folded;
}

bool same_name(std::string_view a, std::string_view b) {
  return a == b || fold(a) == fold(b);
}

std::string column_name(const std::string& dimension, const std::string& hierarchy) {
  // A dimension called Value is spelt in full, so that no header is there twice.
  const bool plain = same_name(dimension, hierarchy) && !same_name(dimension, "Value");
  return plain ? dimension : dimension + ':' + hierarchy;
}

std::string_view dimension_of_column(std::string_view column) {
  return column.substr(0, column.find(':'));
}

std::string_view hierarchy_of_column(std::string_view column) {
  const std::size_t colon = column.find(':');
  return colon == std::string_view::npos ? std::string_view() : column.substr(colon + 1);
}

}  // namespace tm1flow::text
