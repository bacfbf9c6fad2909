#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow::text {

/// Splits UTF-8 CSV into records, a buffer at a time. Throws `errc::bad_data`, naming the line.
class csv_reader {
 public:
  /// Fills as much of the room as it can. Zero at the end.
  using byte_source = std::function<std::size_t(std::span<char> room)>;

  /// Reads the header: the first record that is not blank. Without a delimiter, it takes that of a `sep=`
  /// line, or else the one that the header holds most often.
  csv_reader(byte_source read, std::optional<char> delimiter);

  const std::vector<std::string>& header() const { return header_; }
  char delimiter() const { return delimiter_; }

  /// Moves to the next record that is not blank. False if it is time to `refill`.
  bool next();
  /// Ends the life of all fields so far. False at the end of the input.
  bool refill();

  std::span<const std::string_view> fields() const { return {fields_.data(), count_}; }
  /// Where the record starts, from 1.
  std::uint32_t line() const { return line_; }

 private:
  struct cursor;

  void skip_preamble(std::optional<char> delimiter);
  bool split();
  bool take_quoted(cursor& at, std::size_t index);
  void make_room();
  void undouble_quotes();
  [[noreturn]] void fail(const std::string& cause) const;

  byte_source read_;
  /// Unread bytes are `[begin_, end_)`. A line feed follows them, so that scanning needs no bound.
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool at_end_ = false;

  char delimiter_ = ',';
  std::vector<std::string> header_;
  std::vector<std::string_view> fields_;
  std::size_t count_ = 0;
  std::vector<std::size_t> fields_with_quotes_;
  std::uint32_t line_ = 1;
  std::uint32_t next_line_ = 1;
};

}  // namespace tm1flow::text
