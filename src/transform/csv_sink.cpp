#include "transform/csv_sink.hpp"

#include "text/csv_fields.hpp"

namespace tm1flow::transform {

void csv_sink::open(schema columns) {
  for (const column& one : columns.columns) {
    const field& data = one.as_values();
    outputs_.push_back({&data, !one.is_audit && (one.is_value() || data.holds != field::form::names)});
    text::append_csv_field(lines_, one.name, format_);
    lines_ += &one == &columns.columns.back() ? '\n' : text::delimiter_of(format_);
  }
  is_wide_ = columns.find(value_column) == nullptr;
  write_(lines_);
}

void csv_sink::accept(frame& rows) {
  const char delimiter = text::delimiter_of(format_);
  for (output& one : outputs_) {
    one.known = one.fields.of(*one.data, [&](std::string_view name) {
      std::string spelt;
      text::append_csv_field(spelt, name, format_);
      return spelt + delimiter;
    });
  }
  lines_.clear();
  for (std::size_t row = 0; row < rows.size() && !outputs_.empty(); ++row) {
    for (const output& one : outputs_) {
      if (!one.holds_cells && one.data->holds == field::form::names) {
        lines_ += one.known[rows.codes(*one.data)[row]];
        continue;
      }
      const value content = rows.value_of(*one.data, row);
      text::append_csv_value(lines_, content, format_);
      lines_ += delimiter;
      // A gap in a pivoted row is no cell.
      if (one.holds_cells && (!is_wide_ || content.kind != cell_kind::empty)) written_.add(content.number);
    }
    lines_.back() = '\n';
  }
  write_(lines_);
}

}  // namespace tm1flow::transform
