#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "rest/query_reader.hpp"

namespace tm1flow::rest {

/// Reads a query as JSON, or with `files` through a temporary view and a file on the server.
std::unique_ptr<cell_reader> make_reader(query_context& context, std::string mdx,
                                         std::optional<file_support> files, std::stop_token stop);

}  // namespace tm1flow::rest
