#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

#include <tm1flow/emulator.hpp>
#include <tm1flow/job_file.hpp>

namespace tm1flow::bench {

/// A dense cube, `Bench(Period, Entity, Product, Account, Measure)`, whose values follow from their
/// coordinates.
struct model {
  std::array<std::uint32_t, 5> sizes{};
  /// Values of up to 17 digits, as allocations and exchange rates give. Otherwise amounts in cents.
  bool long_values = false;

  /// Also adds the empty cube `Target`, of the same dimensions.
  void load_into(emulator::server& server, bool filled) const;
  /// Throws unless the CSV files in `directory` hold every cell once, with its exact value.
  void verify(const std::filesystem::path& directory) const;
};

// A job under each concurrency model. Both throw unless it succeeds.
void run_on_coroutines(const client_config& config, const any_job& job, bool slow_disk);
void export_on_threads(const client_config& config, const export_job& job, bool session_per_thread);

}  // namespace tm1flow::bench
