#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/dimension_index.hpp"

namespace tm1flow::model {

/// A cube with the elements of all its dimensions.
struct cube_model {
  cube_model() = default;

  bool is_control() const { return name.starts_with('}'); }
  bool holds_text(element_id measure) const { return text_measures[measure]; }
  /// Text can be stored on consolidations, and so can anything in a control cube.
  bool stores_on_consolidations(element_id measure) const { return is_control() || holds_text(measure); }

  std::optional<std::size_t> position_of(std::string_view dimension) const;
  /// The same, or `errc::invalid_argument`.
  std::size_t require(std::string_view dimension) const;
  std::vector<std::string> dimension_names() const;
  std::vector<std::string> names_of(std::span<const element_id> cell) const;
  /// `('Plan', 'Jan')`.
  std::string describe(std::span<const element_id> cell) const;

  std::string name;
  std::vector<dimension_ptr> dimensions;
  /// By element of the last dimension.
  std::vector<bool> text_measures;
  /// Rules that this user cannot see are not counted.
  bool shows_rules = false;
};

/// Sorted ids.
using element_set = std::vector<element_id>;

/// The leaf cells of a cube that have, in each dimension, an element of its set.
struct area {
  bool contains(const cube_model& cube, std::span<const element_id> cell) const;

  /// By dimension. Null stands for all leaves. No set is empty.
  std::vector<std::shared_ptr<const element_set>> sets;
};

/// The same cells in fewer areas: those that differ in one dimension become one.
std::vector<area> united(std::vector<area> areas);

}  // namespace tm1flow::model
