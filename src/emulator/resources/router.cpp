#include "emulator/resources/router.hpp"

#include <algorithm>

#include "emulator/common/refusal.hpp"
#include "emulator/http/gzip.hpp"
#include "emulator/http/listener.hpp"
#include "emulator/odata/json_writer.hpp"
#include "emulator/odata/serializer.hpp"
#include "emulator/resources/operation.hpp"
#include "text/numbers.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::entity;
using odata::entity_type;
using odata::segment;
using segments = std::span<const segment>;

const operation* find_operation(std::string_view method, const entity_type& type, std::string_view name) {
  for (const auto table : {session_operations(), model_operations(), cell_operations()}) {
    for (const operation& candidate : table) {
      if (candidate.method == method && candidate.name == name && &candidate.type() == &type) {
        return &candidate;
      }
    }
  }
  return nullptr;
}

bool has_key(const segment& step) {
  return step.key && !step.key->parts.empty();
}

refusal no_such_resource(const segment& step) {
  return {404, in_quotes(step.name) + " is not a resource here, or is not implemented by the emulator."};
}

std::optional<entity> find_by_position(const odata::navigation& way, const entity& from,
                                       const odata::key& key) {
  const auto position = text::parse_number<std::uint64_t>(key.single());
  if (!position) throw not_implemented("Finding one of these " + in_quotes(way.name) + " by name");
  const odata::collection items = way.many(from);
  if (*position >= items.size) return std::nullopt;
  return items.at(*position);
}

entity follow(const odata::navigation& way, const entity& from, const segment& step) {
  if (way.one != nullptr && has_key(step)) throw bad_request(in_quotes(step.name) + " takes no key.");
  std::optional<entity> found;
  if (way.one != nullptr) {
    found = way.one(from);
  } else {
    found = way.find != nullptr ? way.find(from, *step.key) : find_by_position(way, from, *step.key);
  }
  if (!found) throw not_found(has_key(step) ? step.key->parts.back().second : step.name, way.target().name);
  return *found;
}

std::string raw_text(const odata::value& content) {
  if (const auto* text = std::get_if<std::string_view>(&content)) return std::string(*text);
  if (const auto* named = std::get_if<odata::enumerator>(&content)) return std::string(named->name);
  std::string result;
  odata::json_writer(result).write(content);
  return result;
}

/// Reads a collection or a property of the subject. `rest` starts with its name.
http::response read_member(const call& c, const entity_type& type, segments rest) {
  const odata::navigation* way = type.find_navigation(rest.front().name);
  const odata::property* property = type.find_property(rest.front().name);
  if (way == nullptr && property == nullptr) throw no_such_resource(rest.front());
  if (c.request.method != "GET") {
    throw not_implemented(c.request.method + " on " + in_quotes(rest.back().name));
  }
  const odata::query_options& options = c.scope->options;
  if (rest.size() == 1) {
    return odata::json_response(200,
                                way != nullptr ? odata::project_collection(*way, options, c.style)
                                               : odata::project_property(*property, c.style),
                                c.subject, c.scope);
  }
  if (rest.size() == 2 && way != nullptr && rest.back().name == "$count") {
    return http::text_response(
        200,
        std::to_string(odata::project_items(way->target(), options, c.style).count(way->many(c.subject))));
  }
  if (rest.size() == 2 && way == nullptr && property->read != nullptr && rest.back().name == "$value") {
    std::string kept;
    const odata::value content = property->read(c.subject, kept);
    return content.index() == 0 ? http::response() : http::text_response(200, raw_text(content));
  }
  throw no_such_resource(rest.back());
}

http::response route(call& c, segments rest) {
  const entity_type* type = &root_type();
  std::string_view set_name;
  for (; !rest.empty(); rest = rest.subspan(1)) {
    const segment& step = rest.front();
    if (rest.size() == 1 && !has_key(step)) {
      if (const operation* found = find_operation(c.request.method, *type, step.name)) return found->run(c);
    }
    const odata::navigation* way = type->find_navigation(step.name);
    if (way == nullptr || (way->many != nullptr && !has_key(step))) return read_member(c, *type, rest);
    c.subject = follow(*way, c.subject, step);
    type = &way->target();
    set_name = way->name;
  }
  if (c.request.method == "GET") return c.show(200, set_name, *type, c.subject);
  if (const operation* found = find_operation(c.request.method, *type, "")) return found->run(c);
  throw not_implemented(c.request.method + " on an entity of type " + in_quotes(type->name));
}

}  // namespace

odata::json call::body() const {
  if (!request.header_item("Content-Encoding", "gzip")) return odata::parse_json(request.body);
  return odata::parse_json(http::gunzip(request.body, http::max_request_body));
}

http::response call::show(unsigned status, std::string_view set_name, const entity_type& type,
                          const entity& shown) const {
  return odata::json_response(status, odata::project_entity(set_name, type, scope->options, style), shown,
                              scope);
}

std::vector<std::string> keys_of_bind(const odata::json& bind,
                                      std::initializer_list<std::string_view> collections) {
  const std::vector<segment> path = odata::parse_path(bind.as_string());
  if (!std::ranges::equal(path, collections, {}, &segment::name) || !std::ranges::all_of(path, has_key)) {
    throw bad_request(in_quotes(bind.text) + " does not lead to one of " +
                      in_quotes(std::data(collections)[collections.size() - 1]));
  }
  std::vector<std::string> keys;
  keys.reserve(path.size());
  for (const segment& step : path) keys.push_back(step.key->single());
  return keys;
}

std::vector<segment> path_of(const http::request& source) {
  const std::string_view path = std::string_view(source.target).substr(0, source.target.find('?'));
  if (!path.starts_with(service_root)) {
    throw refusal(404, "The service root is " + in_quotes(service_root) + ".");
  }
  return odata::parse_path(path.substr(service_root.size()));
}

http::response respond(environment& server, const std::shared_ptr<session>& caller,
                       const http::request& source, const std::vector<segment>& path) {
  if (source.method != "GET" && source.method != "DELETE" &&
      !source.header_item("Content-Type", "application/json")) {
    throw bad_request("The request needs the header 'Content-Type: application/json'.");
  }
  const auto reply_scope = std::make_shared<scope>();
  reply_scope->objects = server.database.snapshot();
  reply_scope->login = caller->login;
  reply_scope->hides_rules = server.settings.hide_rules_from_non_admins && !caller->login.is_admin;
  reply_scope->session = caller;
  if (const std::size_t mark = source.target.find('?'); mark != std::string::npos) {
    reply_scope->options = odata::parse_query(std::string_view(source.target).substr(mark + 1));
  }
  const odata::json_style style{source.header_item("Accept", "tm1.compact").has_value(),
                                server.settings.reverse_properties};
  call current{server, *caller, source, reply_scope, style, entity::of(root_handle{reply_scope.get()})};
  return route(current, path);
}

}  // namespace tm1flow::emulator::resources
