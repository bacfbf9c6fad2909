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

/// False too if the server will not say.
awaitable<bool> is_data_admin(service tm1, std::stop_token stop);

struct cube_facts {
  cube_facts() = default;

  /// Without admin rights, rules may read as empty.
  bool shows_rules = false;
  std::string measure_dimension;
};
awaitable<cube_facts> describe_cube(service tm1, std::string cube, std::stop_token stop);

/// In any hierarchy.
awaitable<bool> has_string_elements(service tm1, std::string dimension, std::stop_token stop);

awaitable<std::vector<std::string>> alias_attributes(service tm1, std::string dimension,
                                                     std::string hierarchy, std::stop_token stop);

}  // namespace tm1flow::rest
