#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "text/numbers.hpp"
#include "transform/schema.hpp"

namespace tm1flow::transform {

/// One attempt at one source: its fields, how it spells numbers, and the rows that are wrong.
class reading {
 public:
  /// `label` names the file or slice in messages.
  explicit reading(std::string label) : label_(std::move(label)) {}

  const std::string& label() const { return label_; }
  field& add_field(field::form holds);

  /// The file and line, or the source cell.
  std::string place_of(const schema& columns, const frame& rows, std::size_t row) const;

  /// Notes a row that will fail the slice. Reading goes on, so that one run shows many. Only the first few
  /// calls ask for their `message`.
  void note_bad_row(const std::function<std::string()>& message);
  std::uint64_t bad_rows() const { return bad_rows_; }
  /// Throws `errc::bad_data` if any were noted.
  void check() const;

  /// Gives the number that all of `text` spells, which also goes into `sum_of_parsed`.
  bool parse_number(std::string_view text, double& number) {
    const bool is_short = !text.empty() && text::read_short_decimal(text, decimal, number) == text.size();
    if (!is_short && !parse_any_number(text, number)) return false;
    if (doubts_points) weigh_point(text);
    parsed_.add(number);
    return true;
  }
  /// Why `text` is none.
  std::string explain_bad_number(std::string_view text) const;
  double sum_of_parsed() const { return parsed_.total(); }

  char decimal = '.';
  /// `decimal` is only a guess: `1.250` could be a thousand times as much, unless another number shows
  /// otherwise.
  bool doubts_points = false;

 private:
  bool parse_any_number(std::string_view text, double& number) const;
  void weigh_point(std::string_view number);

  std::string label_;
  std::deque<field> fields_;
  std::uint64_t bad_rows_ = 0;
  std::string messages_;
  exact_sum parsed_;
  std::string doubtful_number_;
};

}  // namespace tm1flow::transform
