#include "stage/row_format.hpp"

#include <algorithm>
#include <bit>

namespace tm1flow::stage {

row_format::row_format(const std::vector<std::size_t>& sizes, bool has_origin,
                       std::vector<model::dimension_ptr> lineage)
    : key_(sizes.size()), has_origin_(has_origin), lineage_(std::move(lineage)) {
  // From the last column, so that the unused bits are the highest ones.
  for (std::size_t column = sizes.size(); column-- > 0;) {
    const auto bits = static_cast<unsigned>(std::bit_width(std::max<std::size_t>(sizes[column], 2) - 1));
    if (leading_bits_ + bits > 64) {
      ++key_words_;
      leading_bits_ = 0;
    }
    key_[column] = {key_words_, leading_bits_, (std::uint64_t{1} << bits) - 1};
    leading_bits_ += bits;
  }
  for (key_part& part : key_) part.word = key_words_ - part.word;
  words_ = lineage_word() + (lineage_.size() + 1) / 2;
}

row_format row_format::of(const model::cube_model& cube, bool has_origin,
                          std::vector<model::dimension_ptr> lineage) {
  std::vector<std::size_t> sizes;
  sizes.reserve(cube.dimensions.size());
  for (const auto& dimension : cube.dimensions) sizes.push_back(dimension->size());
  return row_format(sizes, has_origin, std::move(lineage));
}

}  // namespace tm1flow::stage
