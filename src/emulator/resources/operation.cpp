#include "emulator/resources/operation.hpp"

#include <algorithm>

#include "emulator/http/gzip.hpp"
#include "emulator/http/listener.hpp"
#include "emulator/odata/serializer.hpp"

namespace tm1flow::emulator::resources {

model::file_content call::content() const {
  if (!request.header_item("Content-Encoding", "gzip")) return {request.shared_from_this(), &request.body};
  return std::make_shared<const std::string>(http::gunzip(request.body, http::max_request_body));
}

odata::json call::body() const {
  return request.body.empty() ? odata::json{odata::json::kind::object} : odata::parse_json(*content());
}

const model::catalog* call::change(const edit& step) const {
  scope->pin(scope->objects);
  scope->objects = server.database.change(step);
  return scope->objects.get();
}

const model::catalog* call::change_as_admin(const edit& step) const {
  scope->require_admin();
  return change(step);
}

http::response call::show(unsigned status, std::string_view set_name, const odata::entity_type& type,
                          const odata::entity& shown) const {
  return odata::json_response(status, odata::project_entity(set_name, type, scope->options, style), shown,
                              scope);
}

http::response call::show_members(unsigned status, const odata::named_values& members) const {
  return odata::object_response(status, members, style.reversed);
}

std::vector<std::string> keys_of_bind(const odata::json& bind,
                                      std::initializer_list<std::string_view> collections) {
  const std::vector<odata::segment> path = odata::parse_path(bind.as_string());
  const auto has_key = [](const odata::segment& step) { return step.key.has_value(); };
  if (!std::ranges::equal(path, collections, {}, &odata::segment::name) ||
      !std::ranges::all_of(path, has_key)) {
    throw bad_request(in_quotes(bind.text) + " does not lead to one of " +
                      in_quotes(std::data(collections)[collections.size() - 1]));
  }
  std::vector<std::string> keys;
  keys.reserve(path.size());
  for (const odata::segment& step : path) keys.push_back(step.key->single());
  return keys;
}

void refuse_renaming(const odata::json& body, const std::string& name) {
  const odata::json* given = body.find("Name");
  if (given != nullptr && !text::same_name(given->as_string(), name)) throw not_implemented("Renaming");
}

std::vector<model::argument> arguments_from(const odata::json& owner) {
  std::vector<model::argument> result;
  for (const odata::json& given : owner.list("Parameters")) {
    given.allow_only({"Name", "Value"});
    const odata::json& value = given.at("Value");
    result.push_back({given.at("Name").as_string(), value.what == odata::json::kind::number
                                                        ? model::scalar(value.number)
                                                        : value.as_string()});
  }
  return result;
}

}  // namespace tm1flow::emulator::resources
