#include <algorithm>
#include <array>
#include <cstring>

#include <tm1flow/csv.hpp>

#include "base/failure.hpp"
#include "text/numbers.hpp"

namespace tm1flow {
namespace {

// Short fields are copied as one block of this size, which is faster than copying their exact length.
constexpr std::size_t block = 32;

char delimiter_of(const csv_format& format) {
  return format.delimiter.value_or(format.decimal == ',' ? ';' : ',');
}

// Leading apostrophes are skipped so that guarded text is guarded again, which makes the guard reversible.
bool needs_guard(std::string_view text) {
  static constexpr std::array<std::string_view, 11> starts{"=",  "+",  "-",  "@",  "\t", "\r",
                                                           "\n", "＝", "＋", "－", "＠"};
  text.remove_prefix(std::min(text.find_first_not_of("' "), text.size()));
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

char* copy_field(char* out, std::string_view field) {
  if (field.size() <= block) {
    std::memcpy(out, field.data(), block);
  } else {
    std::memcpy(out, field.data(), field.size());
  }
  return out + field.size();
}

}  // namespace

void validate(const csv_format& format) {
  if (format.decimal != '.' && format.decimal != ',') refuse("decimal: must be '.' or ','");
  const char delimiter = delimiter_of(format);
  if (std::string_view(",;\t|~^:! ").find(delimiter) == std::string_view::npos) {
    refuse("delimiter: must be a tab, a space or one of , ; | ~ ^ : !");
  }
  if (delimiter == format.decimal) refuse("delimiter: must differ from decimal");
}

csv_writer::csv_writer(const csv_format& format, const cell_layout& layout)
    : delimiter_(delimiter_of(format)),
      decimal_(format.decimal),
      guard_formulas_(format.guard_formulas),
      longest_row_(text::max_number_length + block) {
  validate(format);
  std::string field;
  for (const column& source : layout.columns) {
    append_field(header_, source.name);
    header_ += delimiter_;

    string_table& fields = fields_.emplace_back();
    std::size_t longest = 0;
    for (std::size_t code = 0; code < source.elements.size(); ++code) {
      field.clear();
      append_field(field, source.elements[code]);
      field += delimiter_;
      fields.add(field);
      longest = std::max(longest, field.size());
    }
    fields.add(std::string(block, ' '));  // Keeps the last field's block inside the table.
    longest_row_ += longest;
  }
  header_ += "Value\n";
}

void csv_writer::append_field(std::string& out, std::string_view text) const {
  // Other common delimiters are quoted too, since a spreadsheet picks its own from the user's locale.
  const bool quoted =
      text.starts_with(' ') || text.ends_with(' ') || std::ranges::any_of(text, [&](char c) {
        return c == delimiter_ || c == '"' || c == '\n' || c == '\r' || c == ',' || c == ';' || c == '\t';
      });
  if (quoted) out += '"';
  if (guard_formulas_ && needs_guard(text)) out += '\'';
  for (std::size_t quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    out.append(text.substr(0, quote + 1)) += '"';
    text.remove_prefix(quote + 1);
  }
  out += text;
  if (quoted) out += '"';
}

std::string_view csv_writer::rows(const cell_batch& batch) {
  // Looked up once, since the compiler must assume that writing a char changes anything.
  std::vector<std::pair<const string_table*, const std::uint32_t*>> columns;
  columns.reserve(fields_.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) columns.emplace_back(&fields_[i], batch.codes[i].data());

  std::size_t used = 0;
  for (std::size_t row = 0, rows = batch.size(); row < rows; ++row) {
    const cell_value value = batch.values[row];
    text_field_.clear();
    if (value.kind == cell_kind::text) append_field(text_field_, batch.texts[value.text]);
    const std::size_t needed = used + longest_row_ + text_field_.size();
    if (needed > lines_.size()) lines_.resize(needed + needed / 2);

    char* out = lines_.data() + used;
    for (const auto& [fields, codes] : columns) out = copy_field(out, (*fields)[codes[row]]);
    if (value.kind == cell_kind::number) {
      char* const start = out;
      out = text::write_number(out, value.number);
      if (decimal_ != '.') std::replace(start, out, '.', decimal_);
    } else {
      out = std::ranges::copy(text_field_, out).out;
    }
    *out++ = '\n';
    used = static_cast<std::size_t>(out - lines_.data());
  }
  return {lines_.data(), used};
}

}  // namespace tm1flow
