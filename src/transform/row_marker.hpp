#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "stage/row_format.hpp"
#include "transform/name_catalog.hpp"
#include "transform/schema.hpp"

namespace tm1flow::transform {

/// Gives staged rows what tells them apart where they meet: line, origin, lineage and dropped columns.
class row_marker {
 public:
  /// `dropped` are the columns that nobody asked to drop.
  row_marker(const stage::row_format& format, const name_catalog& names, const schema& columns,
             const std::vector<column>& dropped);

  void mark(const frame& rows, stage::row_batch& batch);

 private:
  struct hashed_column {
    const field* data;
    name_matcher matcher;
    std::uint64_t salt;
    per_name<std::uint64_t> hashes = {};
  };
  struct traced_column {
    /// Null if the source lacks the dimension.
    const field* data = nullptr;
    std::optional<name_matcher> matcher = {};
    per_name<model::element_id> ids = {};
  };

  static void add_hashes(const frame& rows, std::vector<hashed_column>& columns,
                         std::span<std::uint64_t> sums);

  const field* lines_;
  bool has_origin_;
  std::uint64_t cube_hash_;
  std::vector<hashed_column> sources_;
  std::vector<hashed_column> dropped_;
  std::vector<traced_column> lineage_;
};

}  // namespace tm1flow::transform
