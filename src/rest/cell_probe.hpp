#pragma once

#include <stop_token>
#include <string>

#include "rest/cellset_parser.hpp"
#include "rest/requests.hpp"

namespace tm1flow::rest {

/// Gives the value of each cell of a query, and whether it can be written, without its axes.
awaitable<void> probe_cells(service tm1, const std::string& mdx, const std::string& sandbox, raw_cells& cells,
                            std::stop_token stop);

}  // namespace tm1flow::rest
