#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "rest/requests.hpp"

// Small typed calls. Each is safe to repeat, and is repeated.
namespace tm1flow::rest {

struct set_member {
  /// Its principal one.
  std::string name;
  /// Both are empty for a calculated member.
  std::string dimension = {};
  std::string hierarchy = {};
  bool is_consolidated = false;
};
/// The tuples of an MDX set.
awaitable<std::vector<std::vector<set_member>>> evaluate_set(service tm1, std::string mdx,
                                                             std::stop_token stop);

/// Of the entities at a path such as `Dimensions`.
awaitable<std::vector<std::string>> list_names(service tm1, std::string collection, std::stop_token stop);

struct user_rights {
  bool sees_rules = false;
  /// Which takes in the use of files.
  bool runs_unbound_processes = false;
};
/// None if the server will not say.
awaitable<user_rights> rights_of_user(service tm1, std::stop_token stop);

struct cube_facts {
  cube_facts() = default;

  /// Without admin rights, rules may read as empty.
  bool shows_rules = false;
  std::string name;
  /// Without the virtual `Sandboxes`.
  std::vector<std::string> dimensions;
};
awaitable<cube_facts> describe_cube(service tm1, std::string cube, std::stop_token stop);

/// In any hierarchy.
awaitable<bool> has_string_elements(service tm1, std::string dimension, std::stop_token stop);

struct attribute {
  std::string name;
  bool is_alias = false;
  bool is_numeric = false;
};
awaitable<std::vector<attribute>> list_attributes(service tm1, std::string dimension, std::string hierarchy,
                                                  std::stop_token stop);

std::string hierarchy_path(std::string_view dimension, std::string_view hierarchy);

}  // namespace tm1flow::rest
