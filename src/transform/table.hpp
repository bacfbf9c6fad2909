#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <tm1flow/mapping.hpp>

#include "transform/frame.hpp"
#include "transform/name_catalog.hpp"

namespace tm1flow::transform {

/// A mapping table. Every field is text. Throws `errc::invalid_argument`.
class table {
 public:
  struct column {
    std::string_view operator[](std::size_t row) const { return names.strings()[codes[row]]; }

    std::string name;
    text::string_index names;
    std::vector<code> codes;
    /// In a row as it is added.
    std::size_t position = 0;
  };

  /// Renames and drops columns of `header` as `source` says.
  table(const std::vector<std::string>& header, const table_source& source);

  void add_row(std::span<const std::string_view> fields);

  const std::deque<column>& columns() const { return columns_; }
  /// Null if there is none.
  const column* find(std::string_view name) const;
  const column& at(std::string_view name) const;
  /// Those that have these names in these columns.
  std::vector<code> rows_matching(const name_pairs& filter, const name_catalog& names) const;

 private:
  std::deque<column> columns_;
  std::size_t width_;
  std::size_t rows_ = 0;
};

/// A column of a table, and how its names are compared.
struct matched_column {
  const table::column* source;
  name_matcher matcher;
};

/// Rows of a table by their names in some columns. Rows with equal keys and equal outputs are one match.
class table_index {
 public:
  static constexpr code none = std::numeric_limits<code>::max();
  struct match {
    code row;
    /// One with the same key and other outputs.
    code rival = none;
  };

  table_index(std::span<const code> rows, const std::vector<matched_column>& keys,
              const std::vector<matched_column>& outputs);

  // A look-up goes through the key columns in order. Each gives `none` if there is no match.

  code find_name(std::size_t key_column, std::string_view key) const {
    return keys_[key_column].find(key).value_or(none);
  }
  /// `so_far` starts as the first column's name, and ends as a position in `matches`.
  code narrow(std::size_t key_column, code so_far, code name) const {
    const auto found = prefixes_[key_column].find(std::uint64_t{so_far} << 32 | name);
    return found == prefixes_[key_column].end() ? none : found->second;
  }

  /// In the order of their first rows.
  const std::vector<match>& matches() const { return matches_; }

 private:
  std::deque<text::string_index> keys_;
  std::vector<boost::unordered_flat_map<std::uint64_t, code>> prefixes_;
  std::vector<match> matches_;
};

}  // namespace tm1flow::transform
