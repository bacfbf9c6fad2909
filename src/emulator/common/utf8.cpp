#include "emulator/common/utf8.hpp"

#include <unicode/locid.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

namespace tm1flow::emulator {
namespace {

std::string utf8_of(const icu::UnicodeString& text) {
  std::string result;
  return text.toUTF8String(result);
}

const char* name_of(charset set) {
  return set == charset::latin_1 ? "ISO-8859-1" : "windows-1252";
}

}  // namespace

std::string upper_case(std::string_view text) {
  return utf8_of(icu::UnicodeString::fromUTF8(text).toUpper(icu::Locale::getRoot()));
}

std::string lower_case(std::string_view text) {
  return utf8_of(icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()));
}

std::string to_utf8(std::string_view bytes, charset from) {
  if (from == charset::utf8) return std::string(bytes);
  return utf8_of(icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), name_of(from)));
}

std::string from_utf8(std::string_view text, charset to) {
  if (to == charset::utf8) return std::string(text);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(name_of(to), &status));
  ucnv_setSubstChars(converter.getAlias(), "?", 1, &status);
  std::string result(text.size(), '\0');
  const std::int32_t length = icu::UnicodeString::fromUTF8(text).extract(
      result.data(), static_cast<std::int32_t>(result.size()), converter.getAlias(), status);
  result.resize(static_cast<std::size_t>(length));
  return result;
}

std::string character_for(char32_t code) {
  return utf8_of(icu::UnicodeString(static_cast<UChar32>(code)));
}

char32_t code_of(std::string_view text) {
  return text.empty() ? 0
                      : static_cast<char32_t>(icu::UnicodeString::fromUTF8(text.substr(0, 4)).char32At(0));
}

}  // namespace tm1flow::emulator
