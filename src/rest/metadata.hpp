#pragma once

#include <string>
#include <vector>

#include "session/pool.hpp"

// Small typed calls. Each is safe to repeat, and is repeated.
namespace tm1flow::rest {

/// What a call needs of its client.
struct service {
  session::pool& sessions;
  const any_io_executor& workers;
};

/// A POST that only reads, and may take long.
rest_request mdx_request(std::string target, std::string_view mdx);

/// The principal names of each tuple of an MDX set.
awaitable<std::vector<std::vector<std::string>>> evaluate_set(service tm1, std::string mdx,
                                                              std::stop_token stop);

/// True only if it is certain: without admin rights, rules may read as empty.
awaitable<bool> surely_has_no_rules(service tm1, std::string cube, std::stop_token stop);

awaitable<std::vector<std::string>> alias_attributes(service tm1, std::string dimension,
                                                     std::string hierarchy, std::stop_token stop);

}  // namespace tm1flow::rest
