#pragma once

#include <cstdint>
#include <filesystem>

#include <tm1flow/csv.hpp>

#include "os/system.hpp"

namespace tm1flow::jobs {

/// One export file, which appears on `commit` or not at all. Every member blocks.
class csv_file {
 public:
  csv_file(const std::filesystem::path& path, const csv_format& format, const cell_layout& layout);

  void write(const cell_batch& batch);
  void commit() { file_.commit(); }

  std::uint64_t cells() const { return cells_; }
  double sum() const { return sum_ + lost_in_sum_; }

 private:
  csv_writer writer_;
  os::atomic_file file_;
  std::uint64_t cells_ = 0;
  double sum_ = 0;
  double lost_in_sum_ = 0;
};

}  // namespace tm1flow::jobs
