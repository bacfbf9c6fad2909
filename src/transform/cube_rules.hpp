#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include <tm1flow/job_options.hpp>

#include "model/cube_model.hpp"
#include "transform/reading.hpp"

namespace tm1flow::transform {

/// What the target cube and `check_missing_elements` make of names. All slices of a job share it.
struct cube_rules {
  /// `target` must outlive it. Throws `errc::invalid_argument`.
  cube_rules(const model::cube_model& target, const target_options& options);

  /// The column for each dimension of the cube.
  std::vector<column> columns_for(const schema& columns) const;

  struct dimension_rule {
    /// Takes the place of a missing element.
    model::element_id fallback = model::no_element;
    /// Without one, the row is rejected rather than wrong.
    bool rejects = false;
  };

  const model::cube_model& cube;
  std::vector<dimension_rule> dimensions;
};

/// Gives the values of a column the type that their cell has.
class value_caster {
 public:
  value_caster(reading& source, const schema& columns);

  void start_frame() { texts_.clear(); }
  /// False if the value cannot have that type. Text lasts until the next frame.
  bool cast(frame& rows, std::size_t row, bool to_text, value& result);
  /// The same, if the value is a number already or spells one. It is false for all else.
  bool cast_to_number(frame& rows, std::size_t row, double& number) {
    if (content_.holds == field::form::names) {
      return source_.parse_number(rows.value_of(content_, row).text, number);
    }
    value& given = rows.values[rows.codes(content_)[row]];
    // The number is kept beside its text, so that a row that has been repeated counts once in the sum that
    // was read.
    if (given.kind == cell_kind::text && source_.parse_number(given.text, number)) {
      given.number = number;
      given.kind = cell_kind::number;
      return true;
    }
    number = given.number;
    return given.kind == cell_kind::number;
  }
  /// After a failed cast.
  std::string explain(const frame& rows, std::size_t row, bool to_text) const;

 private:
  reading& source_;
  const field* headers_;
  const field& content_;
  std::deque<std::string> texts_;
};

}  // namespace tm1flow::transform
