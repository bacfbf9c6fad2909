#include "emulator/resources/router.hpp"

#include <algorithm>

#include "emulator/common/refusal.hpp"
#include "emulator/model/transaction.hpp"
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
  for (const auto table :
       {query_operations(), session_operations(), cell_operations(), process_operations(), file_operations(),
        model_operations(), view_operations(), chore_operations(), sandbox_operations()}) {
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

/// The operation that the rest of a path names.
const operation* operation_for(const call& c, const entity_type& declared, segments rest) {
  std::string name;
  for (const segment& step : rest) {
    // Only a function has anything in parentheses.
    if (has_key(step) && !step.name.starts_with("tm1.")) return nullptr;
    name += (name.empty() ? "" : "/") + step.name;
  }
  const operation* found = find_operation(c.request.method, declared.actual(c.subject), name);
  return found != nullptr ? found : find_operation(c.request.method, declared, name);
}

task route(call& c, segments rest) {
  const entity_type* declared = &root_type();
  std::string_view set_name;
  for (;; rest = rest.subspan(1)) {
    if (const operation* found = operation_for(c, *declared, rest)) {
      if (!rest.empty() && rest.back().key) c.arguments = *rest.back().key;
      return found->start != nullptr ? found->start(c) : answer_with(found->run(c));
    }
    const entity_type& type = declared->actual(c.subject);
    if (rest.empty() && c.request.method == "GET") return answer_with(c.show(200, set_name, type, c.subject));
    if (rest.empty()) {
      throw not_implemented(c.request.method + " on an entity of type " + in_quotes(type.name));
    }
    const odata::navigation* way = type.find_navigation(rest.front().name);
    if (way == nullptr || (way->many != nullptr && !has_key(rest.front()))) {
      return answer_with(read_member(c, type, rest));
    }
    if (way->one != nullptr && rest.size() == 1 && c.request.method == "GET" && !way->one(c.subject)) {
      return answer_with({});
    }
    c.subject = follow(*way, c.subject, rest.front());
    declared = &way->target();
    set_name = way->name;
  }
}

}  // namespace

std::vector<segment> path_of(const http::request& source) {
  const std::string_view path = std::string_view(source.target).substr(0, source.target.find('?'));
  if (!path.starts_with(service_root)) {
    throw refusal(404, "The service root is " + in_quotes(service_root) + ".");
  }
  return odata::parse_path(path.substr(service_root.size()));
}

task respond(environment& server, const std::shared_ptr<session>& caller, const http::request& source,
             const std::vector<segment>& path) {
  const bool carries_bytes = source.method == "PUT" || path.back().name == "Parts";
  if (source.method != "GET" && source.method != "DELETE" && !carries_bytes &&
      !source.header_item("Content-Type", "application/json")) {
    throw bad_request("The request needs the header 'Content-Type: application/json'.");
  }
  const auto reply_scope = std::make_shared<scope>();
  reply_scope->server = &server;
  reply_scope->objects = server.database.snapshot();
  reply_scope->login = caller->current_login();
  reply_scope->session = caller;
  if (const std::size_t mark = source.target.find('?'); mark != std::string::npos) {
    reply_scope->options = odata::parse_query(std::string_view(source.target).substr(mark + 1));
  }
  if (!reply_scope->sandbox().is_base()) {
    reply_scope->objects = model::transaction(server.database).snapshot(reply_scope->sandbox());
  }
  const odata::json_style style{source.header_item("Accept", "tm1.compact").has_value(),
                                server.settings.reverse_properties};
  call current{server, *caller, source, reply_scope, style, entity::of(root_handle{reply_scope.get()})};
  return route(current, path);
}

}  // namespace tm1flow::emulator::resources
