#pragma once

#include <filesystem>

#include <tm1flow/csv.hpp>

#include "base/value.hpp"
#include "os/system.hpp"

namespace tm1flow::jobs {

/// One export file, which appears on `commit` or not at all. Every member blocks.
class csv_file {
 public:
  csv_file(const std::filesystem::path& path, const csv_format& format, const cell_layout& layout);

  void write(const cell_batch& batch);
  void commit() { file_.commit(); }

  const tally& written() const { return written_; }

 private:
  csv_writer writer_;
  os::atomic_file file_;
  tally written_;
};

}  // namespace tm1flow::jobs
