#pragma once

#include <optional>
#include <string>

#include "rest/cellset_decoder.hpp"
#include "rest/query_context.hpp"
#include "session/exchange.hpp"

namespace tm1flow::rest {

class cell_sink {
 public:
  virtual ~cell_sink() = default;

  /// Called on a worker, one call at a time, whenever `batch` may have grown, and at least once. Rows stay in
  /// the batch until the sink removes them. False pauses the reading.
  virtual bool accept(cell_batch& batch) = 0;
};

/// One attempt at one query.
class query_reader {
 public:
  query_reader(query_context& context, std::string mdx, std::stop_token stop);

  /// `start`, and `pump` to the end.
  awaitable<void> read_to_end(cell_sink& sink);

  /// However it ends, `finish` must follow.
  awaitable<void> start();
  /// Waits for more of the reply, and decodes it.
  awaitable<void> pump(cell_sink& sink);
  /// The result has been read and found whole.
  bool at_end() const { return at_end_; }
  /// Frees the cellset. Never throws, and ignores cancellation.
  awaitable<void> finish();

  cell_batch& batch() { return batch_; }
  std::uint64_t repeats() const { return repeats_; }

 private:
  void decode(cell_sink& sink);
  void note_handle();

  query_context& context_;
  std::string mdx_;
  std::stop_token stop_;
  std::optional<session::exchange> call_;
  std::optional<cellset_decoder> decoder_;
  cell_batch batch_;
  std::string cellset_;
  std::optional<std::vector<text::named_member>> unproven_names_;
  std::uint64_t repeats_ = 0;
  bool needs_cells_ = false;
  bool at_end_ = false;
};

}  // namespace tm1flow::rest
