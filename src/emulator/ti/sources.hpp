#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

#include "emulator/mdx/names.hpp"
#include "emulator/ti/machine.hpp"

namespace tm1flow::emulator::ti {

/// What version 12 gives for an empty cell of a view.
inline constexpr double undefined_value = std::numeric_limits<double>::denorm_min();

/// The records of a process's data source.
class source {
 public:
  enum class result : std::uint8_t { record, skipped, end };

  source() = default;
  source(const source&) = delete;
  source& operator=(const source&) = delete;
  virtual ~source() = default;

  /// Does a bounded amount of work.
  virtual result next() = 0;

  /// Valid until the next call of `next`.
  std::vector<std::string_view> fields;
  /// The last field is a cell's value, which is in `NValue` too.
  bool ends_with_value = false;
};

/// Opens what the `Datasource…` variables name. Null if there is no source.
std::unique_ptr<source> open_source(machine& state);

const model::view& view_at(const model::cube& cube, std::string_view name);
/// Version 11 fails a process whose view names an unknown member.
mdx::asker asker_for(const host& running);

}  // namespace tm1flow::emulator::ti
