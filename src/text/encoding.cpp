#include "text/encoding.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include "base/failure.hpp"

namespace tm1flow::text {

std::string decode(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark = 0;
  const char* const marked =
      ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()), &mark, &status);
  const icu::LocalUConverterPointer converter(ucnv_open(marked != nullptr ? marked : "UTF-8", &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);

  std::u16string wide(bytes.size() + 1, u'\0');
  char16_t* end = wide.data();
  const char* next = bytes.data() + mark;
  ucnv_toUnicode(converter.getAlias(), &end, end + wide.size(), &next, bytes.data() + bytes.size(), nullptr,
                 1, &status);
  if (U_FAILURE(status) != 0) {
    refuse("line " + std::to_string(std::count(wide.data(), end, u'\n') + 1) +
           ": not valid UTF-8; save the file as UTF-8");
  }
  std::string text;
  icu::UnicodeString(wide.data(), static_cast<std::int32_t>(end - wide.data())).toUTF8String(text);
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

bool is_utf8(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

}  // namespace tm1flow::text
