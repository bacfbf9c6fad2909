#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "write/unit.hpp"

namespace tm1flow::write {

/// The cells of a unit that need writing, a few thousand at a time, and the REST calls on them.
class cell_pages {
 public:
  struct cell {
    std::uint64_t number = 0;
    std::span<const element_id> ids;
    value staged;
    /// These two are known after `probe`.
    value stored = {};
    bool is_read_only = false;
  };

  /// All references must outlive it. `left_out` has sorted numbers of cells.
  cell_pages(destination& target, const unit& cells, std::span<const std::uint64_t> left_out,
             std::stop_token stop);

  /// False at the end.
  awaitable<bool> next();
  std::span<cell> page() { return page_; }
  /// At the end.
  const std::vector<stage::source_figures>& figures() const { return cells_->figures(); }

  /// Asks the server about each cell of the page.
  awaitable<void> probe();

  /// Writes the staged values of the first of `cells`, as many as one request holds, and returns how many.
  awaitable<std::size_t> update(std::span<const cell> cells);
  /// How many the last `update` sent, whatever came of it.
  std::size_t last_sent() const { return last_sent_; }
  /// Whether it failed for its size, in which case the next is smaller.
  bool shrinks_after(const error& failure) { return shrinks_limit(failure, last_sent_, last_bytes_); }

 private:
  using spellings = std::vector<boost::unordered_flat_map<element_id, std::string>>;

  void fill();
  const std::string& member_of(std::size_t dimension, element_id id);
  const std::string& bind_of(std::size_t dimension, element_id id);
  /// It cuts `cells` down to those that fit in `limit` bytes.
  std::string query_for(std::span<cell* const>& cells, std::size_t limit);
  awaitable<std::size_t> probe_some(std::span<cell* const> cells);
  bool shrinks_limit(const error& failure, std::size_t cells, std::size_t bytes);

  destination& target_;
  const unit& unit_;
  std::span<const std::uint64_t> left_out_;
  std::stop_token stop_;
  std::optional<stage::merged_cells> cells_;
  std::vector<cell> page_;
  std::vector<element_id> ids_;
  std::deque<std::string> texts_;
  spellings members_;
  spellings binds_;
  std::size_t last_sent_ = 0;
  std::size_t last_bytes_ = 0;
};

/// The filled cells in a unit's clears that it has no value for.
class stale_cells {
 public:
  explicit stale_cells(destination& target) : target_(target), format_(stage::row_format::of(target.cube)) {}

  awaitable<void> find(const unit& cells, std::stop_token stop);
  /// To be erased.
  const unit& found() const { return found_; }

 private:
  destination& target_;
  stage::row_format format_;
  stage::staged_rows rows_{format_, target_.space};
  unit found_{format_};
};

}  // namespace tm1flow::write
