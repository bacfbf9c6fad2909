#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "emulator/odata/schema.hpp"

namespace tm1flow::emulator::odata {

struct segment {
  std::string name;
  /// Absent without parentheses, and empty for `Function()`.
  std::optional<odata::key> key;
};

/// `Name`, or `Attributes/Caption`.
using property_path = std::vector<std::string>;

struct filter_expression {
  enum class kind : std::uint8_t { literal, property, function, all, any, negation, eq, ne, lt, le, gt, ge };
  kind what;
  std::variant<std::monostate, bool, double, std::string> literal = {};
  /// Or the name of a function.
  property_path path = {};
  std::vector<filter_expression> operands = {};
};

struct query_options {
  /// The navigation property, if these options are an item of `$expand`.
  std::string name;
  /// The one subtype that this item of `$expand` is for, if any.
  std::string cast;
  /// Empty for everything.
  std::vector<property_path> select;
  std::vector<query_options> expand;
  std::optional<filter_expression> filter;
  /// Each key, and whether it is descending.
  std::vector<std::pair<filter_expression, bool>> order;
  std::uint64_t skip = 0;
  std::uint64_t top = std::numeric_limits<std::uint64_t>::max();
  bool count = false;
  /// TM1's own options `!sandbox` and `!ChangeSet`.
  std::string sandbox;
  std::string change_set;
};

/// Both take text that is still percent-encoded.
std::vector<segment> parse_path(std::string_view path);
query_options parse_query(std::string_view query);

/// `Collection('key')`, fit for a `Location` header.
std::string entity_url(std::string_view collection, std::string_view name);

}  // namespace tm1flow::emulator::odata
