#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tm1flow/csv.hpp>

#include "transform/reading.hpp"

namespace tm1flow::transform {

/// Turns rows into CSV, with the columns that they have.
class csv_sink final : public receiver {
 public:
  /// `format` and `source` must outlive it.
  csv_sink(const csv_format& format, reading& source, std::function<void(std::string_view)> write)
      : format_(format), source_(source), write_(std::move(write)) {}

  void open(schema columns) override;
  void accept(frame& rows) override;
  void close() override { source_.check(); }

  /// One for each value in the rows.
  const tally& written() const { return written_; }

 private:
  struct output {
    const field* data;
    bool holds_cells;
    per_name<std::string> fields = {};
    std::span<const std::string> known = {};
  };

  const csv_format& format_;
  reading& source_;
  std::function<void(std::string_view)> write_;
  std::vector<output> outputs_;
  bool is_wide_ = false;
  std::string lines_;
  tally written_;
};

}  // namespace tm1flow::transform
