#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stage/staged_rows.hpp"
#include "transform/cube_rules.hpp"
#include "transform/row_marker.hpp"

namespace tm1flow::transform {

/// An element that a file's slice has, and that each of its rows must be at or below.
struct slice_element {
  model::dimension_ptr dimension;
  std::string name;
  model::element_set inside;
};

/// The part of a target dimension that a slice's commit group has to itself.
struct fence {
  std::size_t position = 0;
  /// By element.
  std::shared_ptr<const std::vector<std::uint32_t>> owners;
  std::uint32_t owner = 0;
};

struct slice_bounds {
  std::vector<slice_element> elements;
  std::vector<fence> fences;
};

/// Takes a row that is left out: its element for each dimension, its value, why, and where it came from.
using row_rejecter = std::function<void(std::span<const std::string> elements, const value&,
                                        const std::string& reason, const std::string& place)>;

/// Turns rows into cells of the target cube, and stages those that it can hold.
class cube_sink final : public receiver {
 public:
  /// All references must outlive it.
  cube_sink(const cube_rules& rules, const name_catalog& names, reading& source, slice_bounds bounds,
            const stage::row_format& format, stage::staged_rows& staged, row_rejecter reject);

  void open(schema columns) override;
  void accept(frame& rows) override;
  void close() override;

  const tally& rejected() const { return rejected_; }
  /// Why a text cannot be written, if that is so. Empty means that every text can.
  std::function<std::string(std::string_view)> check_text;

 private:
  struct watched_element {
    const slice_element* element;
    /// Null if the source has no such column.
    const field* source = nullptr;
    std::optional<std::size_t> position = {};
    per_name<std::optional<bool>> is_inside = {};
  };

  void look_up(const frame& rows);
  void doubt_rows_outside_slice(const frame& rows);
  bool settle_elements(frame& rows, std::size_t row);
  bool is_within_bounds(const frame& rows, std::size_t row);
  bool settle_value(frame& rows, std::size_t row);
  bool is_usable(std::size_t dimension, std::size_t row) const;
  std::string explain_missing(const frame& rows, std::size_t dimension, std::size_t row,
                              bool with_hint) const;
  void reject(frame& rows, std::size_t dimension, std::size_t row);
  bool fail(const frame& rows, std::size_t row, const std::function<std::string()>& cause);

  const cube_rules& rules_;
  const model::cube_model& cube_;
  const name_catalog& names_;
  reading& source_;
  slice_bounds bounds_;
  const stage::row_format& format_;
  stage::staged_rows& staged_;
  row_rejecter reject_;

  schema input_;
  std::vector<column> columns_;
  std::vector<per_name<model::element_id>> ids_;
  std::vector<watched_element> watched_;
  std::optional<value_caster> caster_;
  std::optional<row_marker> marker_;
  stage::row_batch batch_;
  /// By row. Its high bit says that an element is not a plain leaf inside the slice's bounds.
  std::vector<std::uint32_t> doubts_;
  /// By dimension, for the row being settled.
  std::vector<bool> fell_back_;
  std::vector<code> kept_;
  tally rejected_;
};

}  // namespace tm1flow::transform
