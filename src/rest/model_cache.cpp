#include "rest/model_cache.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include <boost/json/value.hpp>

#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace tm1flow::rest {

namespace json = boost::json;
namespace {

constexpr std::size_t dimensions_at_once = 4;
constexpr std::string_view attribute_cube_prefix = "}ElementAttributes_";

model::element_type type_of(const json::value& element) {
  const std::string_view type = element.at("Type").as_string();
  if (type == "Numeric") return model::element_type::numeric;
  if (type == "String") return model::element_type::string;
  if (type != "Consolidated") throw std::invalid_argument("unknown type");
  return model::element_type::consolidated;
}

/// Hierarchy, and its alias attributes.
using alias_lists = std::vector<std::pair<std::string, std::vector<std::string>>>;

void add_hierarchy(const json::value& hierarchy, model::dimension_index& index, alias_lists& aliases) {
  const std::string name(hierarchy.at("Name").as_string());
  index.add_hierarchy(name);
  for (const json::value& element : hierarchy.at("Elements").as_array()) {
    index.add_element(element.at("Name").as_string(), type_of(element));
  }
  for (const json::value& edge : hierarchy.at("Edges").as_array()) {
    index.add_edge(edge.at("ParentName").as_string(), edge.at("ComponentName").as_string());
  }
  std::vector<std::string> names;
  for (const json::value& one : hierarchy.at("ElementAttributes").as_array()) {
    if (one.at("Type") == "Alias") names.emplace_back(one.at("Name").as_string());
  }
  if (!names.empty()) aliases.emplace_back(name, std::move(names));
}

// $select has no way to spell most punctuation.
std::string selection_of(const std::vector<std::string>& aliases) {
  std::string selection = "Name";
  for (std::string name : aliases) {
    std::erase(name, ' ');
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    const auto is_plain = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; };
    if (name.empty() || !is_letter(name.front()) || !std::ranges::all_of(name, is_plain)) {
      return "Name,Attributes";
    }
    selection += ",Attributes/" + name;
  }
  return selection;
}

awaitable<void> add_aliases(service tm1, model::dimension_index& index, const std::string& hierarchy,
                            const std::vector<std::string>& aliases, std::stop_token stop) {
  const auto read = [&](const json::object& reply, session::exchange&) {
    for (const json::value& element : reply.at("value").as_array()) {
      for (const auto& one : element.at("Attributes").as_object()) {
        const auto is_it = [&](const std::string& alias) { return text::same_name(alias, one.key()); };
        if (one.value().is_string() && std::ranges::any_of(aliases, is_it)) {
          index.add_alias(hierarchy, element.at("Name").as_string(), one.value().get_string());
        }
      }
    }
  };
  rest_request request(
      "GET", hierarchy_path(index.name(), hierarchy) + "/Elements?$select=" + selection_of(aliases));
  request.long_running = true;
  co_await fetch(tm1, request, read, stop);
}

awaitable<model::dimension_ptr> fetch_dimension(service tm1, std::string name, std::stop_token stop) {
  std::shared_ptr<model::dimension_index> index;
  alias_lists aliases;
  const auto read = [&](const json::object& reply, session::exchange&) {
    index = std::make_shared<model::dimension_index>(std::string(reply.at("Name").as_string()));
    std::vector<const json::value*> hierarchies;
    for (const json::value& one : reply.at("Hierarchies").as_array()) hierarchies.push_back(&one);
    // The default hierarchy has the dimension's name. Leaves repeats the others, and comes last.
    std::ranges::stable_sort(hierarchies, {}, [&](const json::value* one) {
      const std::string_view own = one->at("Name").as_string();
      return text::same_name(own, name) ? 0 : 1 + int{text::same_name(own, "Leaves")};
    });
    if (hierarchies.empty()) throw std::length_error("hierarchies are missing");
    for (const json::value* one : hierarchies) add_hierarchy(*one, *index, aliases);
  };
  rest_request request(
      "GET", "Dimensions" + text::odata_key(name) +
                 "?$select=Name&$expand=Hierarchies($select=Name;$expand=Elements($select=Name,Type),"
                 "Edges($select=ParentName,ComponentName),ElementAttributes($select=Name,Type))");
  request.long_running = true;
  co_await fetch(tm1, request, read, stop);
  for (const auto& listed : aliases) co_await add_aliases(tm1, *index, listed.first, listed.second, stop);
  co_return index;
}

awaitable<std::optional<file_support>> fetch_file_support(service tm1, std::stop_token stop) {
  const rest_reply version =
      co_await send(tm1, rest_request("GET", "Configuration/ProductVersion/$value"), stop);
  const std::string_view digits = text::trim(version.body);
  const std::string_view rest = digits.substr(std::min(digits.find('.') + 1, digits.size()));
  const int major = text::parse_number<int>(digits.substr(0, digits.find('.'))).value_or(0);
  const int minor = text::parse_number<int>(rest.substr(0, rest.find('.'))).value_or(0);
  if (major < 11 || (major == 11 && minor < 4)) co_return std::nullopt;

  file_support support;
  support.is_v12 = major >= 12;
  const auto read = [&](const json::object& reply, session::exchange&) {
    support.has_sandboxes = reply.at("value") != true;
  };
  try {
    co_await fetch(tm1, rest_request("GET", "ActiveConfiguration/Administration/DisableSandboxing"), read,
                   stop);
  } catch (const error& failure) {
    if (!is_refusal(failure)) throw;
  }
  co_return support;
}

}  // namespace

awaitable<user_rights> model_cache::rights(std::stop_token stop) {
  const auto turn = co_await rights_.fetching.acquire(stop);
  if (!rights_.known) rights_.known = co_await rights_of_user(tm1_, stop);
  co_return *rights_.known;
}

awaitable<std::optional<file_support>> model_cache::files(std::stop_token stop) {
  const user_rights allowed = co_await rights(stop);
  if (!allowed.runs_unbound_processes) co_return std::nullopt;
  const auto turn = co_await files_.fetching.acquire(stop);
  if (!files_.known) {
    const auto support = co_await fetch_file_support(tm1_, stop);
    files_.known.emplace(support);
  }
  co_return *files_.known;
}

awaitable<model::dimension_ptr> model_cache::dimension(std::string name, std::stop_token stop) {
  entry<model::dimension_ptr>& place = dimensions_[text::fold(name)];
  const auto turn = co_await place.fetching.acquire(stop);
  if (!place.known) place.known = co_await fetch_dimension(tm1_, name, stop);
  co_return *place.known;
}

awaitable<void> model_cache::put_dimension(std::string name, model::dimension_ptr& place,
                                           std::stop_token stop) {
  place = co_await dimension(name, stop);
}

awaitable<std::vector<model::dimension_ptr>> model_cache::dimensions(std::vector<std::string> names,
                                                                     std::stop_token stop) {
  std::vector<model::dimension_ptr> found(names.size());
  co_await async::for_each_index(names.size(), dimensions_at_once,
                                 [&](std::size_t i) { return put_dimension(names[i], found[i], stop); });
  co_return found;
}

awaitable<std::vector<model::dimension_ptr>> model_cache::existing_dimensions(std::vector<std::string> names,
                                                                              std::stop_token stop) {
  std::set<std::string> wanted;
  for (const std::string& name : names) wanted.insert(text::fold(name));
  if (!wanted.empty()) names = co_await list_names(tm1_, "Dimensions", stop);
  std::erase_if(names, [&](const std::string& name) { return !wanted.contains(text::fold(name)); });
  co_return co_await dimensions(names, stop);
}

awaitable<model::cube_model> model_cache::cube(std::string name, std::stop_token stop) {
  const cube_facts facts = co_await describe_cube(tm1_, name, stop);
  model::cube_model found;
  found.name = facts.name;
  found.shows_rules = facts.shows_rules;
  found.dimensions = co_await dimensions(facts.dimensions, stop);

  const model::dimension_index& measures = *found.dimensions.back();
  for (model::element_id id = 0; id < measures.size(); ++id) {
    found.text_measures.push_back(measures.type_of(id) == model::element_type::string);
  }
  if (!found.name.starts_with(attribute_cube_prefix)) co_return found;
  // There the attribute decides, whatever type its element has.
  const model::dimension_index& owner = *found.dimensions.front();
  const auto attributes = co_await list_attributes(tm1_, owner.name(), owner.hierarchies().front(), stop);
  for (const attribute& one : attributes) {
    const model::element_id id = measures.find(one.name);
    if (id != model::no_element) found.text_measures[id] = !one.is_numeric;
  }
  co_return found;
}

}  // namespace tm1flow::rest
