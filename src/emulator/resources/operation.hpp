#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/odata/json.hpp"
#include "emulator/odata/projection.hpp"
#include "emulator/resources/router.hpp"
#include "emulator/resources/types.hpp"

namespace tm1flow::emulator::resources {

/// One request while it runs.
struct call {
  using edit = std::function<void(model::catalog&)>;

  environment& server;
  session& caller;
  const http::request& request;
  std::shared_ptr<resources::scope> scope;
  odata::json_style style;
  /// The entity that the path has led to.
  odata::entity subject;
  /// Of a function such as `tm1.GetPartition(Begin=0,End=9)`.
  odata::key arguments = {};

  model::file_content content() const;
  /// An empty body is an empty object.
  odata::json body() const;

  /// Changes the model, and moves the reply on to the result.
  const model::catalog* change(const edit& step) const;
  const model::catalog* change_as_admin(const edit& step) const;

  /// Replies with an entity, shaped by the request's query options.
  http::response show(unsigned status, std::string_view set_name, const odata::entity_type& type,
                      const odata::entity& shown) const;
  http::response show_members(unsigned status, const odata::named_values& members) const;

  template <class Handle>
  http::response created(std::string_view set_name, odata::type_getter type, const std::string& name,
                         const Handle& made) const {
    const odata::entity shown = odata::entity::of(made);
    http::response reply = show(201, set_name, type().actual(shown), shown);
    reply.headers.emplace_back("Location", odata::entity_url(set_name, name));
    return reply;
  }
};

/// Something other than reading that can be done to entities of one type. It has either `run` or `start`.
struct operation {
  std::string_view method;
  odata::type_getter type;
  /// The end of the path: an action or a collection. Empty for the entity itself.
  std::string_view name;
  http::response (*run)(call&) = nullptr;
  /// For work that takes time.
  task (*start)(call&) = nullptr;
};

std::span<const operation> cell_operations();
std::span<const operation> chore_operations();
std::span<const operation> file_operations();
std::span<const operation> model_operations();
std::span<const operation> process_operations();
std::span<const operation> query_operations();
std::span<const operation> sandbox_operations();
std::span<const operation> session_operations();
std::span<const operation> view_operations();

/// The keys of an `@odata.bind` that leads through exactly these collections.
std::vector<std::string> keys_of_bind(const odata::json& bind,
                                      std::initializer_list<std::string_view> collections);

/// The member of an enumeration that is given by name or by number.
template <class Enum>
Enum enum_from(const odata::json& given, std::span<const odata::enumerator> names) {
  for (const odata::enumerator& option : names) {
    const bool matches = given.what == odata::json::kind::number
                             ? given.number == static_cast<double>(option.number)
                             : given.as_string() == option.name;
    if (matches) return static_cast<Enum>(option.number);
  }
  throw bad_request("The value of " + in_quotes(given.key) + " is not one of its type's members.");
}

/// Refuses a body that gives an object another name.
void refuse_renaming(const odata::json& body, const std::string& name);

/// An object as it is inside a change. It may have gone since the request found it.
template <class Object>
const Object& latest(const model::registry<Object>& all, const std::string& name,
                     std::string_view scope = {}) {
  if (const Object* found = all.find(name, scope)) return *found;
  throw refusal(404, in_quotes(name) + " has been deleted.");
}

/// The `Parameters` of a run or of a chore's task.
std::vector<model::argument> arguments_from(const odata::json& owner);

}  // namespace tm1flow::emulator::resources
