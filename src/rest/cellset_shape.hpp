#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "rest/tuple_store.hpp"
#include "text/string_index.hpp"

namespace tm1flow::rest {

enum class member_kind : char { calculated = 'c', numeric = 'n', string = 's' };

struct hierarchy_name {
  std::string dimension;
  std::string hierarchy;
};

struct cellset_axis {
  explicit cellset_axis(tuple_store store) : tuples(std::move(store)) {}

  std::optional<std::uint64_t> ordinal;
  std::optional<std::uint64_t> cardinality;
  std::vector<hierarchy_name> hierarchies;
  /// For each place in a tuple, the members that occur there: a `member_kind`, then the principal name.
  std::deque<text::string_index> members;
  tuple_store tuples;
};

/// Everything of a cellset but its cells, as the server sent it.
struct cellset_shape {
  std::string id;
  std::string cube;
  std::vector<std::string> dimensions;
  std::deque<cellset_axis> axes;
};

/// Throws `errc::protocol`.
[[noreturn]] void malformed_cellset(const std::string& cause);

}  // namespace tm1flow::rest
