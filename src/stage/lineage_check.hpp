#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stage/row_format.hpp"

namespace tm1flow::stage {

/// Finds, among the rows that are summed into one cell, one whose source cell is a total over another's.
class lineage_check {
 public:
  explicit lineage_check(const row_format& format) : format_(format) {}

  void clear() { elements_.clear(); }
  void add(const std::uint64_t* row);
  /// Names the two elements. Empty if there are none.
  std::string find_double_count() const;

 private:
  using tuple = std::vector<element_id>;
  /// For each dimension: by element, itself and then those above it that some row has.
  using choices = std::vector<std::map<element_id, tuple>>;

  std::optional<choices> related_elements() const;

  const row_format& format_;
  /// Row by row.
  std::vector<element_id> elements_;
};

}  // namespace tm1flow::stage
