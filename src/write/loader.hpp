#pragma once

#include <cstddef>
#include <cstdint>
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
//   m,d,     m / d, where d is a power of ten
//   h,l,e    (h * 2^26 + l) * 2^e
//   text,,t  with ~ and three digits for each character that a record cannot hold

/// Why the file cannot carry this text. Empty if it can.
std::string loader_obstacle(std::string_view text);

/// Writes records. It may block.
class loader_file {
 public:
  /// Both must outlive it.
  loader_file(const model::cube_model& cube, stage::spool& content);

  void add(std::span<const element_id> cell, const value& content);
  void seal();
  std::uint64_t records() const { return records_; }

 private:
  std::string_view field_of(std::size_t dimension, element_id id);
  char* room_for(std::size_t bytes);

  const model::cube_model& cube_;
  stage::spool& content_;
  /// By dimension: the fields so far, and for each of their elements the field's number plus one.
  std::vector<string_table> fields_;
  std::vector<boost::unordered_flat_map<element_id, std::uint32_t>> field_numbers_;
  std::vector<element_id> previous_;
  std::vector<std::string_view> current_;
  std::string buffer_;
  std::size_t used_ = 0;
  std::uint64_t records_ = 0;
};

/// Clears and loads in one transaction, which it rolls back unless every record went in. With a
/// `refusals_file`, it lists there the records, from 0, whose cells cannot be written.
rest::unbound_process loader_process(const destination& target, const unit& cells, const std::string& file,
                                     std::uint64_t records, const std::string& refusals_file);

}  // namespace tm1flow::write
