#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rest/unbound_process.hpp"
#include "write/unit.hpp"

namespace tm1flow::write {

// The file that carries a unit's cells to the server, and the process that loads it.
//
// A record is one line: an element for each dimension, then three fields for the value. Leading elements that
// are those of the record before are left empty. A number goes as integers, which read the same in every
// locale and give back every bit:
//
//   m,,      m / 100
//   m,n,d    m / n, where n is a power of ten
//   h,l,e    (h * 2^26 + l) * 2^e
//   text,,t  with ~ and three digits for each character that a record cannot hold

/// Why the file cannot carry this text. Empty if it can.
std::string loader_obstacle(std::string_view text);

/// The field of each element of a cube, with its comma.
class loader_fields {
 public:
  /// Each can be read as this many bytes, which is faster than copying its exact length.
  static constexpr std::size_t block = 32;

  explicit loader_fields(const model::cube_model& cube);

  struct dimension {
    string_table text;
    /// By element.
    std::vector<std::string_view> fields;
  };
  std::deque<dimension> dimensions;
  /// Of the fields of any one cell.
  std::size_t longest = 0;
};

/// Writes records. It may block.
class loader_file {
 public:
  /// Both must outlive it.
  loader_file(destination& target, stage::spool& content);

  void add(std::span<const element_id> cell, const value& content);
  /// Those of `merged_cells::next_plain_rows`.
  void add_plain_rows(const stage::row_format& format, std::span<const std::uint64_t> rows);
  void seal();
  std::uint64_t records() const { return records_; }

 private:
  struct column {
    const std::string_view* fields;
    element_id previous = model::no_element;
  };

  char* put_elements(char* out, std::span<const element_id> cell);
  char* room_for(std::size_t bytes);

  const model::cube_model& cube_;
  stage::spool& content_;
  std::vector<column> columns_;
  std::size_t omittable_;
  /// Without text.
  std::size_t longest_record_;
  std::vector<element_id> cell_;
  std::string buffer_;
  std::size_t used_ = 0;
  std::uint64_t records_ = 0;
};

/// Clears and loads in one transaction, which it rolls back unless every record went in. With a
/// `refusals_file`, it lists there the records, from 0, whose cells cannot be written.
rest::unbound_process loader_process(const destination& target, const unit& cells, const std::string& file,
                                     std::uint64_t records, const std::string& refusals_file);

}  // namespace tm1flow::write
