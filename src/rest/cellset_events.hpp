#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rest/cellset_parser.hpp"

namespace tm1flow::rest {

/// Gives meaning to the JSON events of a cellset.
class cellset_events {
 public:
  explicit cellset_events(const query_options& options) : options_(options) {}

  void on_key(std::string_view text);
  void on_open(bool array);
  void on_close();
  void on_string(std::string_view text);
  void on_number(std::string_view text);
  void on_null();
  /// Any value that begins, so that none can be taken for a cell or tuple.
  void on_scalar() const;

  void skip_shape() { has_cube_ = has_axes_ = true; }
  bool has_shape() const { return has_cube_ && has_axes_; }
  bool between_cells() const { return here() == place::cells; }
  bool between_tuples() const { return here() == place::tuples; }
  bool in_tuples() const { return places_.size() > 3 && places_[3] == place::tuples; }
  bool in_cells() const { return places_.size() > 1 && places_[1] == place::cells; }

  cellset_shape shape;
  raw_cells cells;
  bool has_cells = false;
  bool missed_cells = false;

 private:
  enum class key : std::uint8_t {
    none,
    other,
    id,
    name,
    type,
    ordinal,
    cardinality,
    status,
    value,
    updateable,
    cube,
    dimensions,
    dimension,
    axes,
    hierarchies,
    tuples,
    members,
    element,
    cells,
  };
  enum class place : std::uint8_t {
    outside,
    ignored,
    root,
    cube,
    dimensions,
    dimension,
    axes,
    axis,
    hierarchies,
    hierarchy,
    hierarchy_dimension,
    tuples,
    tuple,
    members,
    member,
    element,
    cells,
    cell,
  };

  place here() const { return places_.empty() ? place::outside : places_.back(); }
  place enter(bool array);
  void end_member();
  void end_tuple();
  void end_cell();

  const query_options& options_;
  std::vector<place> places_;
  key key_ = key::none;
  bool has_cube_ = false;
  bool has_axes_ = false;

  std::vector<std::uint32_t> tuple_;
  /// A `member_kind`, then the name.
  std::string member_;
  bool has_principal_name_ = false;
  raw_cells::cell cell_;
  /// Kept apart until the cell ends, since `cells` may be cleared before that.
  std::string cell_text_;
  bool cell_has_ordinal_ = false;
  bool cell_has_value_ = false;
};

}  // namespace tm1flow::rest
