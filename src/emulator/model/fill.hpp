#pragma once

#include <tm1flow/emulator.hpp>

#include "emulator/model/catalog.hpp"

namespace tm1flow::emulator::model {

using cell_source = std::function<cell_value(std::span<const std::uint32_t>)>;

/// Sets every leaf cell. `value` gets the position of each element among its dimension's leaves.
void fill_cube(catalog& objects, std::string_view name, const cell_source& value);

}  // namespace tm1flow::emulator::model
