#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <tm1flow/import_job.hpp>

#include "text/csv_reader.hpp"
#include "transform/reading.hpp"

namespace tm1flow::transform {

/// Passes a file's records on as rows. Throws `errc::bad_data`, naming the file.
class csv_source {
 public:
  /// Reads the header, and opens `first`. All references must outlive it.
  csv_source(text::csv_reader::byte_source read, const import_job& job, reading& source, receiver& first);

  /// Passes on about a buffer of records. False once all are passed on, and it is time to close `first`.
  bool pump();

  std::uint64_t records() const { return records_; }

 private:
  struct input {
    field* data;
    /// The row before, since a column often repeats itself.
    std::string_view last_name = {};
    code last_code = 0;
    std::vector<code> codes = {};
    std::vector<code> high_codes = {};
  };

  schema read_header(const import_job& job);
  bool has_all_fields(std::span<const std::string_view> fields);
  void add_record(std::span<const std::string_view> fields);
  void pass_on();

  reading& source_;
  receiver& first_;
  bool is_guarded_;
  std::optional<text::csv_reader> reader_;
  std::vector<input> inputs_;
  field& lines_field_ = source_.add_field(field::form::unread);
  std::vector<code> lines_;
  std::vector<value> values_;
  frame rows_;
  std::uint64_t records_ = 0;
};

}  // namespace tm1flow::transform
