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
  source_.decimal = job.decimal;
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
  while (naming_file(source_, ": ", [&] { return reader_->next(); })) {
    ++records_;
    if (has_all_fields(reader_->fields())) add_record(reader_->fields());
    if (lines_.size() == frame_rows) pass_on();
  }
  pass_on();
  return naming_file(source_, ": ", [&] { return reader_->refill(); });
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
  lines_.push_back(reader_->line());
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    input& one = inputs_[i];
    std::string_view text = fields[i];
    if (is_guarded_ && text.starts_with('\'')) text = text::unguarded(text);
    if (one.data->holds == field::form::names) {
      if (one.codes.empty() || text != one.last_name) one.last_code = one.data->own_names.intern(text);
      one.last_name = text;
      one.codes.push_back(one.last_code);
    } else if (one.data->holds == field::form::unread) {
      const std::uint64_t hash = std::hash<std::string>()(text::fold(text));
      one.codes.push_back(static_cast<code>(hash));
      one.high_codes.push_back(static_cast<code>(hash >> 32));
    } else {
      one.codes.push_back(static_cast<code>(values_.size()));
      values_.push_back(value::of(text));
    }
  }
}

void csv_source::pass_on() {
  if (lines_.empty()) return;
  rows_.reset(lines_.size());
  rows_.values.swap(values_);
  const auto move_into = [&](std::vector<code>& codes, const field& target, std::size_t part) {
    if (!codes.empty()) std::ranges::copy(codes, rows_.add(target, part).begin());
    codes.clear();
  };
  move_into(lines_, lines_field_, 0);
  for (input& one : inputs_) {
    move_into(one.codes, *one.data, 0);
    move_into(one.high_codes, *one.data, 1);
  }
  first_.accept(rows_);
}

}  // namespace tm1flow::transform
