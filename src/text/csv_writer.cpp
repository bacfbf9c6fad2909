#include <algorithm>
#include <cstring>
#include <utility>

#include <tm1flow/csv.hpp>

#include "base/failure.hpp"
#include "text/csv_fields.hpp"
#include "text/numbers.hpp"

namespace tm1flow {
namespace {

// Short fields are copied as one block of this size, which is faster than copying their exact length.
constexpr std::size_t block = 32;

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
  const char delimiter = text::delimiter_of(format);
  if (std::string_view(",;\t|~^:! ").find(delimiter) == std::string_view::npos) {
    refuse("delimiter: must be a tab, a space or one of , ; | ~ ^ : !");
  }
  if (delimiter == format.decimal) refuse("delimiter: must differ from decimal");
}

csv_writer::csv_writer(const csv_format& format, const cell_layout& layout)
    : format_(format), longest_row_(text::max_number_length + block) {
  validate(format);
  const char delimiter = text::delimiter_of(format);
  std::string field;
  for (const column& source : layout.columns) {
    text::append_csv_field(header_, source.name, format_);
    header_ += delimiter;

    string_table& fields = fields_.emplace_back();
    std::size_t longest = 0;
    for (std::size_t code = 0; code < source.elements.size(); ++code) {
      field.clear();
      text::append_csv_field(field, source.elements[code], format_);
      field += delimiter;
      fields.add(field);
      longest = std::max(longest, field.size());
    }
    fields.add(std::string(block, ' '));  // Keeps the last field's block inside the table.
    longest_row_ += longest;
  }
  header_ += "Value\n";
}

std::string_view csv_writer::rows(const cell_batch& batch) {
  // Looked up once, since the compiler must assume that writing a char changes anything.
  std::vector<std::pair<const string_table*, const std::uint32_t*>> columns;
  columns.reserve(fields_.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) columns.emplace_back(&fields_[i], batch.codes[i].data());

  const char decimal = format_.decimal;
  std::size_t used = 0;
  for (std::size_t row = 0, rows = batch.size(); row < rows; ++row) {
    const cell_value value = batch.values[row];
    text_field_.clear();
    if (value.kind == cell_kind::text) text::append_csv_field(text_field_, batch.texts[value.text], format_);
    const std::size_t needed = used + longest_row_ + text_field_.size();
    if (needed > lines_.size()) lines_.resize(needed + needed / 2);

    char* out = lines_.data() + used;
    for (const auto& [fields, codes] : columns) out = copy_field(out, (*fields)[codes[row]]);
    if (value.kind == cell_kind::number) {
      char* const start = out;
      out = text::write_number(out, value.number);
      if (decimal != '.') std::replace(start, out, '.', decimal);
    } else {
      out = std::ranges::copy(text_field_, out).out;
    }
    *out++ = '\n';
    used = static_cast<std::size_t>(out - lines_.data());
  }
  return {lines_.data(), used};
}

}  // namespace tm1flow
