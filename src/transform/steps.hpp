#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "transform/job_mapping.hpp"
#include "transform/reading.hpp"

namespace tm1flow::transform {

/// What the steps of one slice work with.
struct step_context {
  job_mapping& job;
  reading& source;
  /// A row that a table has no match for goes on with empty names, for the element check to deal with.
  bool lets_unmapped_pass = false;
};

// Each takes its position in `mapping_steps`.

step_ptr make_replace(step_context context, std::size_t number);
step_ptr make_reshaping(step_context context, std::size_t number);
/// `map_and_replace` or `map_and_join`.
step_ptr make_join(step_context context, std::size_t number);
step_ptr make_cartesian(step_context context, std::size_t number);
step_ptr make_unpivot(step_context context, std::size_t number);
step_ptr make_pivot(step_context context, std::size_t number);

/// `source_dim_mapping`, `related_dimensions` and `target_dim_mapping`.
step_ptr make_redimensioning(step_context context);

/// A step made from an entry of `mapping_steps`.
class listed_step : public step {
 public:
  listed_step(step_context given, std::size_t position);

 protected:
  /// Call it before changing or dropping a column.
  void audit(schema& columns, std::string_view name) const;

  step_context context;
  std::size_t number;
  const mapping_step& options;
  std::string label;
};

/// Steps in a row.
class pipeline {
 public:
  /// Starts with `mapping_steps` and the redimensioning options.
  explicit pipeline(step_context context);

  void add(step_ptr next);
  /// Returns where rows go in. `last` must outlive that.
  receiver& ending_in(receiver& last);

 private:
  std::vector<step_ptr> steps_;
};

}  // namespace tm1flow::transform
