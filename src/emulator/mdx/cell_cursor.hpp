#pragma once

#include <cstdint>
#include <vector>

#include "emulator/mdx/cellset.hpp"

namespace tm1flow::emulator::mdx {

/// Reads the cells of a cellset, fastest in order. The cellset must outlive it.
class cell_cursor {
 public:
  explicit cell_cursor(const cellset& source);

  /// Valid until the next call.
  const model::cell& at(std::uint64_t ordinal) {
    if (ordinal - batch_start_ >= batch_.size()) read_batch(ordinal);
    return batch_[ordinal - batch_start_];
  }

 private:
  /// One digit of a mixed-radix number: an axis within an ordinal, or a factor within an axis.
  struct digit {
    std::uint64_t radix;
    std::uint64_t value = 0;

    /// Moves on by one, and says whether it wrapped round.
    bool step() {
      if (++value == radix) value = 0;
      return value == 0;
    }
  };
  struct factor_state {
    digit tuple;
    const tuple_list* tuples;
    /// Each column of the factor, and its place in `point_`.
    std::vector<std::pair<std::size_t, std::size_t>> places = {};
  };
  struct axis_state {
    digit tuple;
    const axis* source;
    /// Fastest first.
    std::vector<factor_state> factors = {};
    std::uint64_t product_index = 0;
  };

  void read_batch(std::uint64_t first);
  void seek(std::uint64_t ordinal);
  void seek(axis_state& state);
  void advance();
  void load(const factor_state& state);
  model::cell read_current();
  model::cell calculate(std::size_t index);

  const cellset* source_;
  model::cube_reader reader_;
  /// One for each calculation.
  std::vector<std::optional<model::cube_reader>> calculation_readers_;
  std::vector<axis_state> axes_;
  std::vector<model::coordinate> point_;
  /// The member behind each coordinate.
  std::vector<const member*> members_;
  std::vector<model::cell> batch_;
  std::uint64_t batch_start_ = 0;
};

}  // namespace tm1flow::emulator::mdx
