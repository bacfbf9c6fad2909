#pragma once

#include <memory>
#include <vector>

#include "transform/reading.hpp"

namespace tm1flow::transform {

/// Passes a query's batches on as rows.
class cube_source {
 public:
  /// Both must outlive it.
  cube_source(reading& source, receiver& first) : source_(source), first_(first) {}

  /// At least once, even with no rows.
  void accept(const cell_batch& batch);
  void close() { first_.close(); }

  const tally& read() const { return read_; }

 private:
  void open(const cell_layout& layout);

  reading& source_;
  receiver& first_;
  /// It holds the fields' names.
  std::shared_ptr<const cell_layout> layout_;
  std::vector<const field*> fields_;
  const field* content_ = nullptr;
  frame rows_;
  tally read_;
};

}  // namespace tm1flow::transform
