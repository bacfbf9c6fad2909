#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulator/model/cell_changes.hpp"

namespace tm1flow::emulator::model {

/// For each dimension of a cube, slots in ascending order.
using area = std::span<const std::span<const slot>>;

/// What an empty string cell holds.
inline const std::string no_text;

/// The cells of one cube. A copy is cheap and shares what it does not change, so that readers keep a
/// snapshot without a lock. The original must outlive any changes to its copy.
class cell_store {
 public:
  /// Receives a cell's position in each list of the area, and its content.
  using visitor = std::function<void(std::span<const std::uint32_t>, const stored&)>;

  double number(address at) const {
    const auto offset = dense_offset(at);
    return offset ? dense_number(*offset) : sparse_cell(at).number;
  }
  /// Null if empty.
  const std::string* text(address at) const { return sparse_cell(at).text; }
  /// A string cell has a text, even an empty one.
  stored content(address at, bool is_text) const {
    if (!is_text) return {number(at)};
    const std::string* found = text(at);
    return {0, found != nullptr ? found : &no_text};
  }

  /// Makes the changes from the one at `first` on, in one pass over the parts of the cube that they touch.
  void apply(const cell_changes& changes, std::size_t first = 0);

  /// Visits the filled cells of an area, at a cost bounded by the area rather than the cube.
  void visit(area within, const visitor& receive) const;

  /// A copy that keeps the numbers of slots below `extents` in arrays, which suits a full cube.
  cell_store densified(const std::vector<slot>& extents) const;

 private:
  struct node;
  class walk;
  static constexpr std::uint64_t page_size = 8192;
  using page = std::array<double, page_size>;

  std::optional<std::uint64_t> dense_offset(address at) const {
    if (extents_.empty()) return std::nullopt;
    std::uint64_t offset = 0;
    for (std::size_t d = 0; d < at.size(); ++d) {
      if (at[d] >= extents_[d]) return std::nullopt;
      offset = offset * extents_[d] + at[d];
    }
    return offset;
  }
  double dense_number(std::uint64_t offset) const {
    const page* numbers = pages_[offset / page_size].get();
    return numbers != nullptr ? (*numbers)[offset % page_size] : 0;
  }
  stored sparse_cell(address at) const;

  // A tree with one level per dimension holds all text, and the numbers outside the extents.
  std::shared_ptr<const node> root_;
  std::vector<slot> extents_;
  std::vector<std::shared_ptr<page>> pages_;
};

}  // namespace tm1flow::emulator::model
