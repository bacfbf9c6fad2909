#pragma once

#include "support/harness.hpp"

// Builds models over REST, spelling each request as TM1's documentation does.
namespace tm1flow::test {

struct hierarchy {
  std::string name;
  lines numeric;
  lines strings = {};
  /// Parent and child. Parents are created as consolidations.
  std::vector<std::pair<std::string, std::string>> edges = {};
};

struct cell {
  lines elements;
  emulator::cell_value value;
};

/// The dimension is named after its first hierarchy.
void add_dimension(harness& h, const std::vector<hierarchy>& hierarchies);
void add_cube(harness& h, const std::string& name, const lines& dimensions, const std::string& rules = {});
void write_cells(harness& h, const std::string& cube, const lines& dimensions,
                 const std::vector<cell>& cells);
void add_attribute(harness& h, const std::string& dimension, const std::string& name, const std::string& type,
                   const std::vector<std::pair<std::string, std::string>>& values);

/// `Plan(Area, Month, Item)`: areas R10 (alias Label: North), R20 and R30 under Coast = R10 + R20 and Inland
/// = R20 + R30, and in the hierarchy Channel under Shops = R10 + R30; Jan and Feb; Amount, Price and the
/// string Note.
void add_plan_cube(harness& h, const std::string& rules = {});

}  // namespace tm1flow::test
