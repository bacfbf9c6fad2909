#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "rest/client_core.hpp"
#include "rest/query_reader.hpp"

namespace tm1flow::rest {

/// The state behind a `cell_stream`. Between calls it belongs to the caller, and during one to the strand.
class open_query final : cell_sink {
 public:
  open_query(std::shared_ptr<client_core> core, std::string mdx, query_options options);

  static awaitable<cell_stream> start(std::shared_ptr<client_core> core, std::string mdx,
                                      query_options options);
  static awaitable<std::optional<cell_batch>> next(std::shared_ptr<open_query> self);
  static void abandon(std::shared_ptr<open_query> self);

  const cell_layout& layout() const { return *layout_; }

 private:
  bool accept(cell_batch& batch) override;
  awaitable<void> open();
  awaitable<void> advance();
  awaitable<void> read_batch();
  awaitable<void> release_unless_reading();
  static awaitable<void> release(std::shared_ptr<open_query> self);

  std::shared_ptr<client_core> core_;
  query_options options_;
  query_context context_;
  std::string mdx_;
  std::stop_source stop_;
  async::semaphore::permit turn_;
  std::optional<query_reader> reader_;
  std::shared_ptr<const cell_layout> layout_;
  std::optional<cell_batch> ready_;
  std::exception_ptr failure_;
};

}  // namespace tm1flow::rest
