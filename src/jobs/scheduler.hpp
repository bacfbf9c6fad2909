#pragma once

#include <functional>
#include <span>

#include <tm1flow/export_job.hpp>

#include "rest/client_core.hpp"

namespace tm1flow::jobs {

/// One try at one slice. It leaves nothing behind if it throws, and fills in the slice's figures.
using slice_attempt = std::function<awaitable<void>(slice_report& slice, std::stop_token stop)>;

/// Runs the slices in order, at most `max_workers` at a time, and starts the next as soon as one ends. Every
/// outcome goes into the slice's report; it returns only when all have ended.
awaitable<void> run_slices(rest::client_core& core, const slicing_options& options,
                           std::span<slice_report> slices, slice_attempt attempt, std::stop_token stop);

}  // namespace tm1flow::jobs
