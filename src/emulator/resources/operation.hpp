#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "emulator/odata/json.hpp"
#include "emulator/odata/projection.hpp"
#include "emulator/resources/router.hpp"
#include "emulator/resources/types.hpp"

namespace tm1flow::emulator::resources {

/// One request while it runs.
struct call {
  environment& server;
  session& caller;
  const http::request& request;
  std::shared_ptr<resources::scope> scope;
  odata::json_style style;
  /// The entity that the path has led to.
  odata::entity subject;

  odata::json body() const;
  /// Replies with an entity, shaped by the request's query options.
  http::response show(unsigned status, std::string_view set_name, const odata::entity_type& type,
                      const odata::entity& shown) const;
};

/// Something other than reading that can be done to entities of one type.
struct operation {
  std::string_view method;
  odata::type_getter type;
  /// The last segment of the path: an action or a collection. Empty for the entity itself.
  std::string_view name;
  http::response (*run)(call&);
};

std::span<const operation> session_operations();
std::span<const operation> model_operations();
std::span<const operation> cell_operations();

/// The keys of an `@odata.bind` that leads through exactly these collections.
std::vector<std::string> keys_of_bind(const odata::json& bind,
                                      std::initializer_list<std::string_view> collections);

}  // namespace tm1flow::emulator::resources
