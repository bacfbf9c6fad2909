#include "emulator/odata/json_writer.hpp"

#include <algorithm>
#include <charconv>

#include "text/numbers.hpp"

namespace tm1flow::emulator::odata {
namespace {

char* escape(char* out, char c) {
  constexpr std::string_view special = "\"\\\n\r\t";
  constexpr std::string_view hex = "0123456789abcdef";
  *out++ = '\\';
  if (const std::size_t known = special.find(c); known != std::string_view::npos) {
    *out++ = "\"\\nrt"[known];
    return out;
  }
  const auto code = static_cast<unsigned char>(c);
  for (const char digit : {'u', '0', '0', hex[code / 16], hex[code % 16]}) *out++ = digit;
  return out;
}

}  // namespace

void json_writer::grow(std::size_t room) {
  const std::size_t used = size();
  out_.resize(used + room + std::clamp<std::size_t>(used, 512, 16384));
  next_ = out_.data() + used;
  end_ = out_.data() + out_.size();
}

inline void json_writer::quote(std::string_view text) {
  reserve(text.size() * 6 + 2);
  char* out = next_;
  *out++ = '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\') [[unlikely]] {
      out = escape(out, c);
    } else {
      *out++ = c;
    }
  }
  *out++ = '"';
  next_ = out;
}

void json_writer::write(const value& content) {
  reserve(text::max_number_length);
  if (const auto* text = std::get_if<std::string_view>(&content)) return quote(*text);
  if (const auto* named = std::get_if<enumerator>(&content)) return quote(named->name);
  if (const auto* whole = std::get_if<std::int64_t>(&content)) {
    next_ = std::to_chars(next_, end_, *whole).ptr;
  } else if (const auto* number = std::get_if<double>(&content)) {
    next_ = text::write_number(next_, *number);
  } else if (const auto* fractional = std::get_if<real>(&content)) {
    const std::string digits = text::number_text(fractional->number);
    raw(digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits);
  } else if (const auto* ready = std::get_if<raw_json>(&content)) {
    raw(ready->text);
  } else if (const auto* flag = std::get_if<bool>(&content)) {
    raw(*flag ? "true" : "false");
  } else {
    raw("null");
  }
}

void json_writer::write_object(const named_values& members, bool reversed) {
  raw('{');
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto& [name, content] = members[reversed ? members.size() - 1 - i : i];
    if (i != 0) raw(',');
    quote(name);
    raw(':');
    write(content);
  }
  raw('}');
}

}  // namespace tm1flow::emulator::odata
