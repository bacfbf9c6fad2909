#pragma once

#include "transform/cube_rules.hpp"
#include "transform/steps.hpp"

namespace tm1flow::transform {

/// Adds `value_function` and `pre_load_function`, where they are set. With `target`, values first take the
/// type of their cells in it.
void add_user_steps(pipeline& steps, step_context context, const cube_rules* target);

}  // namespace tm1flow::transform
