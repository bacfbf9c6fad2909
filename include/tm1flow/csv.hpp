#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tm1flow/cells.hpp>

namespace tm1flow {

struct csv_format {
  csv_format() = default;

  /// Unset means `,`, or `;` beside a decimal comma.
  std::optional<char> delimiter;
  /// `.` or `,`.
  char decimal = '.';
  /// Put `'` before text that a spreadsheet would run as a formula. Numbers are never touched.
  bool guard_formulas = true;
};

/// Throws `errc::invalid_argument` if files in this format could be misread.
void validate(const csv_format& format);

/// Turns the batches of one result into UTF-8 CSV: its columns, then `Value`. Does no I/O.
class csv_writer {
 public:
  csv_writer(const csv_format& format, const cell_layout& layout);

  std::string_view header() const noexcept { return header_; }
  /// The lines of a batch that has this writer's layout. Valid until the next call.
  std::string_view rows(const cell_batch& batch);

 private:
  csv_format format_;
  std::string header_;
  std::vector<string_table> fields_;
  std::size_t longest_row_;
  std::string text_field_;
  std::string lines_;
};

}  // namespace tm1flow
