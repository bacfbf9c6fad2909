#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "rest/query_context.hpp"
#include "transform/job_mapping.hpp"

namespace tm1flow::jobs {

/// Reads the tables of `mapping`, and the dimensions that its names may be of, from the server of `context`;
/// then prepares it. `changed` are the columns that more than its steps may merge or drop.
awaitable<void> set_up_mapping(rest::query_context& context, transform::job_mapping& mapping,
                               std::vector<std::string> changed, std::stop_token stop);

}  // namespace tm1flow::jobs
