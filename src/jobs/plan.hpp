#pragma once

#include <string>
#include <vector>

#include <tm1flow/export_job.hpp>

#include "rest/query_context.hpp"

namespace tm1flow::jobs {

/// Checks the options, and returns each set's dimension, which names its placeholder. Throws
/// `errc::invalid_argument`.
std::vector<std::string> slicing_dimensions(const slicing_options& options);

/// Evaluates the sets, and returns a report for each combination of their distinct members, last set fastest.
awaitable<std::vector<slice_report>> plan_slices(rest::query_context& context, const slicing_options& options,
                                                 std::stop_token stop);

std::vector<std::string> elements_of(const slice_report& slice);

}  // namespace tm1flow::jobs
