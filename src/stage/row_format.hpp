#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/value.hpp"
#include "model/cube_model.hpp"

namespace tm1flow::stage {

using model::element_id;

/// How a staged row is laid out in 64-bit words: its key, its value, its marks, then perhaps its origin and
/// its lineage. Keys sort as their ids do, first column first.
class row_format {
 public:
  /// `sizes` has the number of ids in each column of the key.
  explicit row_format(const std::vector<std::size_t>& sizes, bool has_origin = false,
                      std::vector<model::dimension_ptr> lineage = {});
  static row_format of(const model::cube_model& cube, bool has_origin = false,
                       std::vector<model::dimension_ptr> lineage = {});

  struct key_part {
    std::size_t word = 0;
    unsigned shift = 0;
    std::uint64_t mask = 0;
  };
  struct marks {
    static marks of(std::uint64_t word) {
      return {static_cast<std::uint32_t>(word >> 32), static_cast<std::uint32_t>(word) >> 2,
              static_cast<cell_kind>(word & 3)};
    }
    std::uint64_t packed() const {
      return std::uint64_t{line} << 32 | extras << 2 | static_cast<std::uint64_t>(kind);
    }

    std::uint32_t line;
    /// 30 bits of a hash of the columns that were dropped without being asked.
    std::uint32_t extras;
    cell_kind kind;
  };

  const std::vector<key_part>& key() const { return key_; }
  void unpack(const std::uint64_t* row, std::span<element_id> ids) const {
    const key_part* const parts = key_.data();
    for (std::size_t d = 0; d < ids.size(); ++d) {
      ids[d] = static_cast<element_id>(row[parts[d].word] >> parts[d].shift & parts[d].mask);
    }
  }
  std::size_t key_words() const { return key_words_; }
  /// How many low bits of its first word a key uses.
  unsigned leading_bits() const { return leading_bits_; }
  std::size_t words() const { return words_; }

  /// A number, or where the row's text is.
  std::size_t value_word() const { return key_words_; }
  std::size_t marks_word() const { return key_words_ + 1; }
  /// A hash of the source cell, which tells whether two sources have brought the same one.
  bool has_origin() const { return has_origin_; }
  std::size_t origin_word() const { return key_words_ + 2; }
  /// Source dimensions whose element each row keeps, two to a word, so that a total is never added to its
  /// parts.
  const std::vector<model::dimension_ptr>& lineage() const { return lineage_; }
  std::size_t lineage_word() const { return origin_word() + std::size_t{has_origin_}; }

 private:
  std::vector<key_part> key_;
  std::size_t key_words_ = 1;
  unsigned leading_bits_ = 0;
  bool has_origin_;
  std::vector<model::dimension_ptr> lineage_;
  std::size_t words_ = 0;
};

/// Rows by column. An empty `lines` or `extras` counts as zeros.
struct row_batch {
  std::vector<std::vector<element_id>> ids;
  std::vector<value> values;
  std::vector<std::uint32_t> lines;
  std::vector<std::uint64_t> extras;
  std::vector<std::uint64_t> origins;
  std::vector<std::vector<element_id>> lineage;
};

}  // namespace tm1flow::stage
