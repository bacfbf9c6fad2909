#pragma once

#include "stage/merged_cells.hpp"
#include "transform/steps.hpp"

namespace tm1flow::transform {

/// For an export: makes one row of those with equal names, or refuses them, as `sum_numeric_duplicates` says.
/// `merged` counts the rows that went into another.
step_ptr make_summing(step_context context, tally& merged);

}  // namespace tm1flow::transform
