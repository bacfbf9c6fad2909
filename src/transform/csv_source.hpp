#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <tm1flow/import_job.hpp>

#include "text/csv_reader.hpp"
#include "text/recent_strings.hpp"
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
    text::recent_strings recent = {};
    /// Where this frame's codes go.
    code* codes = nullptr;
    code* high_codes = nullptr;
  };

  schema read_header(const import_job& job);
  bool has_all_fields(std::span<const std::string_view> fields);
  void add_record(std::span<const std::string_view> fields);
  void start_frame();
  void pass_on();

  reading& source_;
  receiver& first_;
  bool is_guarded_;
  std::optional<text::csv_reader> reader_;
  std::vector<input> inputs_;
  field& lines_field_ = source_.add_field(field::form::unread);
  code* lines_ = nullptr;
  frame rows_;
  std::size_t size_ = 0;
  std::size_t most_rows_ = 0;
  std::uint64_t records_ = 0;
};

}  // namespace tm1flow::transform
