#pragma once

#include <functional>
#include <stop_token>

#include "write/unit.hpp"

namespace tm1flow::write {

// A failure is `errc::partly_written` or `errc::outcome_unknown`, or else has left the cube as it was.

/// Commits a unit by the path that `target` has. `before_changing` runs on a worker, after all checks of a
/// write that is not atomic.
awaitable<outcome> commit(destination& target, const unit& cells, bool verify,
                          std::function<void()> before_changing, std::stop_token stop);

/// One file and one transaction.
awaitable<outcome> write_by_file(destination& target, const unit& cells, std::stop_token stop);

/// Checks every cell, writes the new ones in batches, then empties the stale ones.
awaitable<outcome> write_by_rest(destination& target, const unit& cells,
                                 std::function<void()> before_changing, std::stop_token stop);

}  // namespace tm1flow::write
