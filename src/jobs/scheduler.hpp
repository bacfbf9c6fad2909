#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include <tm1flow/job_options.hpp>
#include <tm1flow/report.hpp>

#include "rest/client_core.hpp"

namespace tm1flow::jobs {

/// One try at one slice. It leaves nothing behind if it throws, and fills in the slice's figures.
using slice_attempt = std::function<awaitable<void>(slice_report& slice, std::stop_token stop)>;

/// What follows the last attempt, whatever its outcome, while the slice keeps its place. It may change the
/// report, and never throws.
using slice_sequel = std::function<awaitable<void>(slice_report& slice)>;

/// Notes in `slice` that it ended in `failure`.
void record_failure(slice_report& slice, const error& failure);
/// `failure`, or a timeout if it is the cancellation that `limit` has caused.
error blaming_timeout(const error& failure, const async::deadline& limit, const slicing_options& options);

/// Runs the slices in order, at most `max_workers` at a time, and starts the next as soon as one ends. Every
/// outcome goes into the slice's report; it returns only when all have ended.
awaitable<void> run_slices(rest::client_core& core, const slicing_options& options,
                           std::span<slice_report> slices, slice_attempt attempt, std::stop_token stop,
                           slice_sequel sequel = nullptr);

}  // namespace tm1flow::jobs
