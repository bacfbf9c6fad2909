#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow {

/// Strings kept end to end and found by number. A view is valid until the table changes.
class string_table {
 public:
  std::size_t size() const noexcept { return bounds_.size() - 1; }
  std::string_view operator[](std::size_t code) const noexcept {
    return {bytes_.data() + bounds_[code], bounds_[code + 1] - bounds_[code]};
  }

  /// Returns the new string's code.
  std::uint32_t add(std::string_view text);
  void clear() noexcept;

 private:
  std::string bytes_;
  std::vector<std::size_t> bounds_{0};
};

/// One hierarchy of a result.
struct column {
  column() = default;

  /// The header: the dimension's name, or `Dimension:Hierarchy` for an alternate hierarchy.
  std::string name;
  std::string dimension;
  std::string hierarchy;
  /// The names that this column's codes stand for.
  string_table elements;
};

/// What all batches of one result share. Columns are in the cube's order, whatever axis they were on.
struct cell_layout {
  cell_layout() = default;

  std::string cube;
  std::vector<column> columns;
};

enum class cell_kind : std::uint8_t { empty, number, text };

struct cell_value {
  /// Zero unless the cell is a number.
  double number = 0;
  /// The text's code in `cell_batch::texts`.
  std::uint32_t text = 0;
  cell_kind kind = cell_kind::empty;
};

/// Cells by column. A batch owns its data, and may outlive its query and client.
struct cell_batch {
  cell_batch() = default;

  std::size_t size() const noexcept { return values.size(); }
  std::string_view element(std::size_t row, std::size_t column) const noexcept {
    return layout->columns[column].elements[codes[column][row]];
  }
  double number(std::size_t row) const noexcept { return values[row].number; }
  /// Empty unless the cell is text.
  std::string_view text(std::size_t row) const noexcept {
    return values[row].kind == cell_kind::text ? texts[values[row].text] : std::string_view();
  }

  /// Removes the rows and keeps their memory.
  void clear() noexcept;

  std::shared_ptr<const cell_layout> layout;
  /// `codes[column][row]` is a code in that column's `elements`.
  std::vector<std::vector<std::uint32_t>> codes;
  std::vector<cell_value> values;
  string_table texts;
};

}  // namespace tm1flow
