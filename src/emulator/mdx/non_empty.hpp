#pragma once

#include <cstddef>
#include <span>

#include "emulator/mdx/cellset.hpp"

namespace tm1flow::emulator::mdx {

/// Applies `NON EMPTY` to the given axes. It starts from the filled cells within the query's reach and
/// finds the tuples above them, so the size of the grid does not matter.
void remove_empty_tuples(cellset& result, std::span<const std::size_t> axes, model::cube_reader& reader);

}  // namespace tm1flow::emulator::mdx
