#pragma once

#include "emulator/model/catalog.hpp"

namespace tm1flow::emulator::model {

/// Adds the cube `Sales` and its dimensions.
void add_sample_model(catalog& objects);

}  // namespace tm1flow::emulator::model
