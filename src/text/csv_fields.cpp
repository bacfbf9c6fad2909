#include "text/csv_fields.hpp"

#include <algorithm>
#include <array>

#include "text/numbers.hpp"

namespace tm1flow::text {
namespace {

// Leading apostrophes are skipped so that guarded text is guarded again, which makes the guard reversible.
bool needs_guard(std::string_view text) {
  static constexpr std::array<std::string_view, 11> starts{"=",  "+",  "-",  "@",  "\t", "\r",
                                                           "\n", "＝", "＋", "－", "＠"};
  text.remove_prefix(std::min(text.find_first_not_of("' "), text.size()));
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace

char delimiter_of(const csv_format& format) {
  return format.delimiter.value_or(format.decimal == ',' ? ';' : ',');
}

void append_csv_field(std::string& out, std::string_view text, const csv_format& format) {
  const char delimiter = delimiter_of(format);
  // Other common delimiters are quoted too, since a spreadsheet picks its own from the user's locale.
  const bool quoted =
      text.starts_with(' ') || text.ends_with(' ') || std::ranges::any_of(text, [&](char c) {
        return c == delimiter || c == '"' || c == '\n' || c == '\r' || c == ',' || c == ';' || c == '\t';
      });
  if (quoted) out += '"';
  if (format.guard_formulas && needs_guard(text)) out += '\'';
  for (std::size_t quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    out.append(text.substr(0, quote + 1)) += '"';
    text.remove_prefix(quote + 1);
  }
  out += text;
  if (quoted) out += '"';
}

void append_csv_value(std::string& out, const value& content, const csv_format& format) {
  if (content.kind != cell_kind::number) return append_csv_field(out, content.text, format);
  std::array<char, max_number_length> digits{};
  char* const end = write_number(digits.data(), content.number);
  std::replace(digits.data(), end, '.', format.decimal);
  out.append(digits.data(), end);
}

std::string_view unguarded(std::string_view field) {
  return field.starts_with('\'') && needs_guard(field) ? field.substr(1) : field;
}

}  // namespace tm1flow::text
