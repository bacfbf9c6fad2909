#include "rest/metadata.hpp"

#include <algorithm>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "async/hop.hpp"
#include "session/exchange.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"

namespace tm1flow::rest {
namespace json = boost::json;
namespace {

/// Takes what it needs from a reply, on a worker. Boost.JSON's accessors throw if the reply has another
/// shape.
using reply_reader = std::function<void(const json::object& reply, session::exchange& call)>;

awaitable<void> read_reply(service tm1, session::exchange& call, const rest_request& request,
                           const reply_reader& read) {
  const std::string body = co_await call.read_all();
  try {
    co_await async::offload(tm1.workers, [&] { read(json::parse(body).as_object(), call); });
  } catch (const std::exception&) {
    throw error(errc::protocol,
                "the reply to " + tm1.sessions.name_of(request) + " is not the JSON that TM1 sends");
  }
}

awaitable<void> fetch_once(service tm1, const rest_request& request, const reply_reader& read,
                           std::stop_token stop) {
  session::exchange call(tm1.sessions, request, std::move(stop));
  co_await async::finally(read_reply(tm1, call, request, read), call.finish());
}

awaitable<void> fetch(service tm1, rest_request request, reply_reader read, std::stop_token stop) {
  co_await tm1.sessions.retry([&] { return fetch_once(tm1, request, read, stop); }, stop);
}

std::string_view name_of(const json::value& entity) {
  return entity.at("Name").as_string();
}

std::vector<std::string> principal_names(const json::value& tuple) {
  std::vector<std::string> names;
  for (const json::value& member : tuple.at("Members").as_array()) {
    const json::value* const element = member.as_object().if_contains("Element");
    names.emplace_back(name_of(element != nullptr && element->is_object() ? *element : member));
  }
  return names;
}

}  // namespace

rest_request mdx_request(std::string target, std::string_view mdx) {
  json::object body;
  body["MDX"] = mdx;
  rest_request request("POST", std::move(target), json::serialize(body));
  request.safe_to_repeat = true;
  request.long_running = true;
  return request;
}

awaitable<std::vector<std::vector<std::string>>> evaluate_set(service tm1, std::string mdx,
                                                              std::stop_token stop) {
  std::vector<std::vector<std::string>> tuples;
  const auto read = [&](const json::object& reply, session::exchange& call) {
    // The server keeps the set until it is deleted.
    call.own("MemberSets(" + std::to_string(reply.at("Ordinal").as_int64()) + ')');
    for (const json::value& tuple : reply.at("Tuples").as_array()) tuples.push_back(principal_names(tuple));
    if (reply.at("Cardinality").to_number<std::size_t>() != tuples.size()) {
      throw std::length_error("tuples are missing");
    }
  };
  auto request = mdx_request(
      "ExecuteMDXSetExpression?$expand=Tuples($expand=Members($select=Name;$expand=Element($select=Name)))",
      mdx);
  co_await fetch(tm1, std::move(request), read, stop);
  co_return tuples;
}

awaitable<bool> is_data_admin(service tm1, std::stop_token stop) {
  bool admin = false;
  const auto read = [&](const json::object& reply, session::exchange&) {
    admin = std::ranges::any_of(reply.at("value").as_array(), [](const json::value& group) {
      return text::same_name(name_of(group), "Admin") || text::same_name(name_of(group), "DataAdmin");
    });
  };
  try {
    co_await fetch(tm1, rest_request("GET", "ActiveUser/Groups?$select=Name"), read, stop);
  } catch (const error& failure) {
    if (failure.code() != errc::server) throw;
  }
  co_return admin;
}

awaitable<cube_facts> describe_cube(service tm1, std::string cube, std::stop_token stop) {
  cube_facts facts;
  const auto read = [&](const json::object& reply, session::exchange&) {
    const json::value& rules = reply.at("Rules");
    facts.shows_rules = !rules.is_null() && !rules.as_string().empty();
    const json::array& dimensions = reply.at("Dimensions").as_array();
    facts.measure_dimension = name_of(dimensions.at(dimensions.size() - 1));
  };
  const std::string target =
      "Cubes" + text::odata_key(cube) + "?$select=Rules&$expand=Dimensions($select=Name)";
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

awaitable<std::vector<std::string>> alias_attributes(service tm1, std::string dimension,
                                                     std::string hierarchy, std::stop_token stop) {
  std::vector<std::string> aliases;
  const auto read = [&](const json::object& reply, session::exchange&) {
    for (const json::value& attribute : reply.at("value").as_array()) {
      if (attribute.at("Type").as_string() == "Alias") aliases.emplace_back(name_of(attribute));
    }
  };
  const std::string owner =
      "Dimensions" + text::odata_key(dimension) + "/Hierarchies" + text::odata_key(hierarchy);
  co_await fetch(tm1, rest_request("GET", owner + "/ElementAttributes?$select=Name,Type"), read, stop);
  co_return aliases;
}

}  // namespace tm1flow::rest
