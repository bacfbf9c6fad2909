#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include <tm1flow/job_options.hpp>
#include <tm1flow/report.hpp>

#include "rest/query_context.hpp"

namespace tm1flow::jobs {

/// Checks the options, and returns each set's dimension, which names its placeholder. Throws
/// `errc::invalid_argument`.
std::vector<std::string> slicing_dimensions(const slicing_options& options);

/// Evaluates the sets, and returns a report for each combination of their distinct members, last set fastest.
awaitable<std::vector<slice_report>> plan_slices(rest::query_context& context, const slicing_options& options,
                                                 std::vector<std::string>& warnings, std::stop_token stop);

/// The members of a set of one dimension, in which every name exists if `checks_names`. An error starts with
/// `label`.
awaitable<std::vector<rest::set_member>> evaluate_members(rest::query_context& context, std::string set,
                                                          bool checks_names, std::string label,
                                                          std::stop_token stop);

std::vector<std::string> elements_of(const slice_report& slice);
/// `the slice ('Jan', 'US')`.
std::string name_of(const slice_report& slice);

}  // namespace tm1flow::jobs
