#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <tm1flow/cells.hpp>

namespace tm1flow {

/// A cell's content on its way. The text belongs to whoever hands it over.
struct value {
  static value of(double number) { return {number, {}, cell_kind::number}; }
  static value of(std::string_view text) {
    return {0, text, text.empty() ? cell_kind::empty : cell_kind::text};
  }

  /// TM1 stores neither zero nor empty text.
  bool is_blank() const { return kind != cell_kind::text && number == 0; }
  bool same_as(const value& other) const { return number == other.number && text == other.text; }

  double number = 0;
  std::string_view text;
  cell_kind kind = cell_kind::empty;
};

inline value value_at(const cell_batch& batch, std::size_t row) {
  return {batch.number(row), batch.text(row), batch.values[row].kind};
}

/// Knuth's two-sum keeps each rounding error, so that a total over millions of cells reconciles to the cent.
class exact_sum {
 public:
  void add(double number) {
    const double total = sum_ + number;
    const double added = total - sum_;
    lost_ += (sum_ - (total - added)) + (number - added);
    sum_ = total;
  }
  double total() const { return sum_ + lost_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

/// Some cells, and the sum of their numbers.
struct tally {
  void add(double number) {
    ++cells;
    sum.add(number);
  }

  std::uint64_t cells = 0;
  exact_sum sum;
};

}  // namespace tm1flow
