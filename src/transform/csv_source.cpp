#include "transform/csv_source.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "text/csv_fields.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::transform {
namespace {

template <class Step>
auto naming_file(const reading& source, std::string_view separator, Step step) {
  try {
    return step();
  } catch (const error& failure) {
    if (failure.code() != errc::bad_data) throw;
    const bool has_line = std::string_view(failure.what()).starts_with("line ");
    throw with_place(source.label() + std::string(has_line ? ", " : separator), failure);
  }
}

}  // namespace

csv_source::csv_source(text::csv_reader::byte_source read, const import_job& job, reading& source,
                       receiver& first)
    : source_(source), first_(first), is_guarded_(job.guard_formulas) {
  naming_file(source_, ": ", [&] { reader_.emplace(std::move(read), job.delimiter); });
  source_.decimal = job.decimal.value_or('.');
  source_.doubts_points = !job.decimal && reader_->delimiter() != ',';
  naming_file(source_, ", line " + std::to_string(reader_->line()) + ", the header: ", [&] {
    first_.open(read_header(job));
  });
}

schema csv_source::read_header(const import_job& job) {
  schema columns;
  columns.lines = &lines_field_;
  // A spreadsheet saves every column that was ever used.
  std::vector<std::string> header = reader_->header();
  while (header.back().empty()) header.pop_back();
  for (const std::string& spelt : header) {
    field& data = source_.add_field(field::form::unread);
    inputs_.push_back({&data});
    const std::string name(is_guarded_ ? text::unguarded(spelt) : spelt);
    columns.columns.push_back({name.empty() ? "Column " + std::to_string(inputs_.size()) : name, &data});
  }

  columns.rename(job.csv_column_mapping,
                 job.csv_column_mapping.empty() ? "a name is there twice" : "csv_column_mapping");
  columns.sources = columns.columns;
  columns.drop(job.csv_columns_to_drop, "csv_columns_to_drop");
  return columns;
}

bool csv_source::pump() {
  start_frame();
  while (naming_file(source_, ": ", [&] { return reader_->next(); })) {
    ++records_;
    if (has_all_fields(reader_->fields())) add_record(reader_->fields());
    if (size_ < most_rows_) continue;
    pass_on();
    start_frame();
  }
  pass_on();
  return naming_file(source_, ": ", [&] { return reader_->refill(); });
}

void csv_source::start_frame() {
  size_ = 0;
  most_rows_ = frame_rows_for(inputs_.size());
  rows_.reset(most_rows_);
  lines_ = rows_.add(lines_field_).data();
  for (input& one : inputs_) {
    one.codes = rows_.add(*one.data).data();
    if (one.data->holds == field::form::unread) one.high_codes = rows_.add(*one.data, 1).data();
  }
}

// A field without a header may be the second half of 1,250.
inline bool csv_source::has_all_fields(std::span<const std::string_view> fields) {
  const std::size_t named = inputs_.size();
  if (fields.size() == named) return true;

  const auto is_blank = [](std::string_view field) { return text::trim(field).empty(); };
  if (fields.size() > named && std::ranges::all_of(fields.subspan(named), is_blank)) return true;
  source_.note_bad_row([&] {
    return source_.label() + ", line " + std::to_string(reader_->line()) + ": it has " +
           text::counted(fields.size(), "field") + ", and the header names " + std::to_string(named);
  });
  return false;
}

inline void csv_source::add_record(std::span<const std::string_view> fields) {
  const std::size_t row = size_++;
  lines_[row] = reader_->line();
  const std::string_view* next = fields.data();
  for (input& one : inputs_) {
    std::string_view text = *next++;
    if (text.starts_with('\'') && is_guarded_) text = text::unguarded(text);
    if (one.data->holds == field::form::names) {
      one.codes[row] = one.recent.intern(text, one.data->own_names);
    } else if (one.data->holds == field::form::unread) {
      const std::uint64_t hash = std::hash<std::string>()(text::fold(text));
      one.codes[row] = static_cast<code>(hash);
      one.high_codes[row] = static_cast<code>(hash >> 32);
    } else {
      one.codes[row] = static_cast<code>(rows_.values.size());
      rows_.values.emplace_back(0, text, text.empty() ? cell_kind::empty : cell_kind::text);
    }
  }
}

void csv_source::pass_on() {
  if (size_ == 0) return;
  rows_.truncate(size_);
  first_.accept(rows_);
}

}  // namespace tm1flow::transform
