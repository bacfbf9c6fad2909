#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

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
class cell_reader {
 public:
  virtual ~cell_reader() = default;

  /// However it ends, `finish` must follow.
  virtual awaitable<void> read_to_end(cell_sink& sink) = 0;
  /// Frees what it has on the server. Never throws, and ignores cancellation.
  virtual awaitable<void> finish() = 0;
  /// The cells that were left out because they came again.
  virtual std::uint64_t repeats() const = 0;
};

/// Reads a query as JSON, again after a failure that passes. Each attempt asks `sink` where its cells go.
awaitable<void> read_repeatably(query_context& context, std::string mdx, std::function<cell_sink&()> sink,
                                std::stop_token stop);

/// Reads a cellset's JSON.
class query_reader final : public cell_reader {
 public:
  query_reader(query_context& context, std::string mdx, std::stop_token stop);

  /// `start`, and `pump` to the end.
  awaitable<void> read_to_end(cell_sink& sink) override;

  /// Before `start`: adds no NON EMPTY.
  void keep_empty_tuples() { keeps_empty_tuples_ = true; }

  /// However it ends, `finish` must follow.
  awaitable<void> start();
  /// Waits for more of the reply, and decodes it.
  awaitable<void> pump(cell_sink& sink);
  /// The result has been read and found whole.
  bool at_end() const { return at_end_; }
  awaitable<void> finish() override;

  cell_batch& batch() { return batch_; }
  std::uint64_t repeats() const override { return repeats_; }
  /// Between the end and `finish`.
  const cell_locator& locator() const { return decoder_->locator(); }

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
  bool keeps_empty_tuples_ = false;
  bool needs_cells_ = false;
  bool at_end_ = false;
};

}  // namespace tm1flow::rest
