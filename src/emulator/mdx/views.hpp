#pragma once

#include <string>

#include "emulator/mdx/cellset.hpp"

namespace tm1flow::emulator::mdx {

// A statement made here points into the view and the catalog.

/// A view as a client executes it.
select_statement statement_of(const model::view& source, const model::cube& cube,
                              const model::catalog& objects);

/// A view as a process goes through it. A native view has every dimension on one axis in cube order, with the
/// whole subset of each title, and every element of a dimension that it does not name.
select_statement extract_statement(const model::view& source, const model::cube& cube,
                                   const model::catalog& objects);

/// The definition that a view's selection stands for.
const model::subset& subset_of(const model::view::selection& selection, const model::catalog& objects);

}  // namespace tm1flow::emulator::mdx
