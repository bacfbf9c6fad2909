#include "rest/metadata.hpp"

#include <algorithm>
#include <stop_token>

#include <boost/json/value.hpp>

#include "text/escape.hpp"
#include "text/mdx_tokens.hpp"
#include "text/names.hpp"

namespace tm1flow::rest {
namespace json = boost::json;
namespace {

std::string_view name_of(const json::value& entity) {
  return entity.at("Name").as_string();
}

set_member member_of(const json::value& member) {
  const json::value* const element = member.as_object().if_contains("Element");
  set_member found{std::string(name_of(element != nullptr && element->is_object() ? *element : member))};
  if (element == nullptr || !element->is_object()) return found;
  found.is_consolidated = element->at("Type") == "Consolidated";
  // [dimension].[hierarchy].[name], or [dimension].[name].
  const text::mdx_tokens path(element->at("UniqueName").as_string());
  found.dimension = path[0].name();
  found.hierarchy = path[path.size() > 3 ? 2 : 0].name();
  return found;
}

}  // namespace

awaitable<std::vector<std::vector<set_member>>> evaluate_set(service tm1, std::string mdx,
                                                             std::stop_token stop) {
  std::vector<std::vector<set_member>> tuples;
  const auto read = [&](const json::object& reply, session::exchange& call) {
    // The server keeps the set until it is deleted.
    call.own("MemberSets(" + std::to_string(reply.at("Ordinal").as_int64()) + ')');
    for (const json::value& tuple : reply.at("Tuples").as_array()) {
      std::ranges::transform(tuple.at("Members").as_array(), std::back_inserter(tuples.emplace_back()),
                             member_of);
    }
    if (reply.at("Cardinality").to_number<std::size_t>() != tuples.size()) {
      throw std::length_error("tuples are missing");
    }
  };
  auto request = mdx_request(
      "ExecuteMDXSetExpression?$expand=Tuples($expand=Members($select=Name;$expand=Element($select=Name,"
      "UniqueName,Type)))",
      mdx);
  co_await fetch(tm1, std::move(request), read, stop);
  co_return tuples;
}

awaitable<std::vector<std::string>> list_names(service tm1, std::string collection, std::stop_token stop) {
  std::vector<std::string> names;
  const auto read = [&](const json::object& reply, session::exchange&) {
    for (const json::value& entity : reply.at("value").as_array()) names.emplace_back(name_of(entity));
  };
  co_await fetch(tm1, rest_request("GET", collection + "?$select=Name"), read, stop);
  co_return names;
}

awaitable<user_rights> rights_of_user(service tm1, std::stop_token stop) {
  std::vector<std::string> groups;
  try {
    groups = co_await list_names(tm1, "ActiveUser/Groups", stop);
  } catch (const error& failure) {
    if (!is_refusal(failure)) throw;
  }
  const auto is_in = [&](std::string_view group) {
    return std::ranges::any_of(groups, [&](const std::string& one) { return text::same_name(one, group); });
  };
  user_rights rights;
  rights.sees_rules = is_in("Admin") || is_in("DataAdmin");
  rights.runs_unbound_processes = is_in("Admin") || (is_in("DataAdmin") && is_in("OperationsAdmin"));
  co_return rights;
}

awaitable<cube_facts> describe_cube(service tm1, std::string cube, std::stop_token stop) {
  cube_facts facts;
  const auto read = [&](const json::object& reply, session::exchange&) {
    const json::value& rules = reply.at("Rules");
    facts.shows_rules = !rules.is_null() && !rules.as_string().empty();
    facts.name = name_of(reply);
    for (const json::value& dimension : reply.at("Dimensions").as_array()) {
      facts.dimensions.emplace_back(name_of(dimension));
    }
    if (facts.dimensions.at(0) == "Sandboxes") facts.dimensions.erase(facts.dimensions.begin());
    if (facts.dimensions.empty()) throw std::length_error("dimensions are missing");
  };
  const std::string target =
      "Cubes" + text::odata_key(cube) + "?$select=Name,Rules&$expand=Dimensions($select=Name)";
  co_await fetch(tm1, rest_request("GET", target), read, stop);
  co_return facts;
}

awaitable<bool> has_string_elements(service tm1, std::string dimension, std::stop_token stop) {
  bool any = false;
  const auto read = [&](const json::object& reply, session::exchange&) {
    any = std::ranges::any_of(reply.at("Hierarchies").as_array(),
                              [](const json::value& one) { return !one.at("Elements").as_array().empty(); });
  };
  const std::string target =
      "Dimensions" + text::odata_key(dimension) +
      "?$select=Name&$expand=Hierarchies($select=Name;$expand=Elements($select=Name;$filter=Type eq 2))";
  co_await fetch(tm1, rest_request("GET", target), read, stop);
  co_return any;
}

awaitable<std::vector<attribute>> list_attributes(service tm1, std::string dimension, std::string hierarchy,
                                                  std::stop_token stop) {
  std::vector<attribute> attributes;
  const auto read = [&](const json::object& reply, session::exchange&) {
    for (const json::value& one : reply.at("value").as_array()) {
      attributes.push_back(
          {std::string(name_of(one)), one.at("Type") == "Alias", one.at("Type") == "Numeric"});
    }
  };
  co_await fetch(
      tm1, rest_request("GET", hierarchy_path(dimension, hierarchy) + "/ElementAttributes?$select=Name,Type"),
      read, stop);
  co_return attributes;
}

std::string hierarchy_path(std::string_view dimension, std::string_view hierarchy) {
  return "Dimensions" + text::odata_key(dimension) + "/Hierarchies" + text::odata_key(hierarchy);
}

}  // namespace tm1flow::rest
