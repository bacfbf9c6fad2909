#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/common/refusal.hpp"
#include "emulator/mdx/cellset.hpp"
#include "emulator/model/catalog.hpp"
#include "emulator/odata/schema.hpp"
#include "emulator/odata/url.hpp"
#include "emulator/resources/environment.hpp"

/// The entity types of TM1's schema, and the handle that stands for an entity of each.
namespace tm1flow::emulator::resources {

/// Everything that one reply's handles point into. It lives until the reply has been sent.
struct scope {
  environment* server = nullptr;
  /// As they look from the request's sandbox.
  std::shared_ptr<const model::catalog> objects;
  resources::login login;
  /// Weak, because a session keeps its async replies.
  std::weak_ptr<resources::session> session;
  odata::query_options options;
  std::vector<std::shared_ptr<const void>> pinned;
  /// A kept async result can be sent twice at once.
  std::mutex pinning;

  template <class Object>
  const Object* pin(const std::shared_ptr<const Object>& object) {
    const std::lock_guard lock(pinning);
    pinned.push_back(object);
    return object.get();
  }

  template <class Object>
  const Object* keep(Object object) {
    return pin(std::make_shared<const Object>(std::move(object)));
  }

  model::sandbox_name sandbox() const { return {login.user, options.sandbox}; }
  /// A session keeps a cellset under this key, so it is found only from the sandbox that it was made in.
  std::string cellset_key(const std::string& id) const { return id + text::fold(options.sandbox); }
  mdx::asker asker() const { return {login.user, server->settings.unknown_members}; }
  bool is_v11() const { return server->settings.version == product_version::v11; }
  void require_admin() const {
    if (!login.is_admin) throw bad_request("ObjectSecurityNoAdminRights", security_error);
  }
};

/// The service root, and the settings that hang from it.
struct root_handle {
  resources::scope* scope;
};
/// A session, or its user.
struct session_handle {
  resources::scope* scope;
  const resources::login* login;
};

struct activity_handle {
  resources::scope* scope;
  const resources::activity* activity;
};

struct cube_handle {
  const model::catalog* objects;
  const model::cube* cube;
  const resources::scope* scope;
};

struct dimension_handle {
  const model::catalog* objects;
  const model::dimension* dimension;
  /// For private subsets. Null below a member, which then shows none.
  const resources::scope* scope = nullptr;
};

struct hierarchy_handle {
  const model::catalog* objects;
  const model::hierarchy* hierarchy;
  const resources::scope* scope = nullptr;
};

struct subset_handle {
  hierarchy_handle in;
  const model::subset* subset;
};

struct view_handle {
  cube_handle in;
  const model::view* view;
};

struct process_handle {
  resources::scope* scope;
  const model::process* process;
};

struct chore_handle {
  resources::scope* scope;
  const model::chore* chore;
  /// For one of its tasks.
  std::size_t step = 0;
};

/// A folder, a document or a process log.
struct file_handle {
  resources::scope* scope;
  const model::file* file;
  /// For an upload to the document.
  const std::string* upload = nullptr;
};

struct sandbox_handle {
  const model::sandbox* sandbox;
};

struct run_result_handle {
  std::uint8_t status;
  /// Without a file if there is no log.
  file_handle log;
};

struct element_handle {
  hierarchy_handle in;
  const model::element* element;
};
struct edge_handle {
  hierarchy_handle in;
  const model::outline::edge* edge;
};
struct attribute_handle {
  hierarchy_handle in;
  const model::attribute* attribute;
};
struct member_handle {
  hierarchy_handle in;
  mdx::member member;
  /// Null for every attribute.
  const mdx::attribute_choice* attributes = nullptr;
};
struct cellset_handle {
  const mdx::cellset* cellset;
  const resources::scope* scope;
};
struct axis_handle {
  const mdx::axis* axis;
};

const odata::entity_type& root_type();
const odata::entity_type& session_type();
const odata::entity_type& cube_type();
const odata::entity_type& dimension_type();
const odata::entity_type& hierarchy_type();
const odata::entity_type& element_type();
const odata::entity_type& edge_type();
const odata::entity_type& attribute_type();
const odata::entity_type& member_type();
const odata::entity_type& cellset_type();
const odata::entity_type& axis_type();
const odata::entity_type& cell_type();
const odata::entity_type& user_type();
const odata::entity_type& thread_type();
const odata::entity_type& job_type();
const odata::entity_type& subset_type();
const odata::entity_type& view_type();
const odata::entity_type& process_type();
const odata::entity_type& chore_type();
const odata::entity_type& chore_task_type();
const odata::entity_type& run_result_type();
const odata::entity_type& entry_type();
const odata::entity_type& folder_type();
const odata::entity_type& document_type();
const odata::entity_type& content_type();
const odata::entity_type& upload_type();
const odata::entity_type& log_type();
const odata::entity_type& sandbox_type();

/// The navigations of the service root that belong to each area.
std::vector<odata::navigation> session_navigations();
std::vector<odata::navigation> process_navigations();
std::vector<odata::navigation> file_navigations();

// In the order of `model::element_type` and `model::attribute_type`.
inline constexpr std::array<odata::enumerator, 3> element_type_names{
    {{1, "Numeric"}, {2, "String"}, {3, "Consolidated"}}};
inline constexpr std::array<odata::enumerator, 3> attribute_type_names{
    {{0, "Numeric"}, {1, "String"}, {2, "Alias"}}};

inline constexpr std::array<odata::enumerator, 2> execution_mode_names{
    {{0, "SingleCommit"}, {1, "MultipleCommit"}}};

/// `[dimension].[hierarchy].[name]`.
std::string unique_name(const model::hierarchy& in, std::string_view name);
/// The cells of a cellset, as the request's selection makes them look.
odata::collection cells_of(cellset_handle source);
/// A collection of subsets, or one of them by name.
odata::navigation subset_navigation(bool is_private);
odata::navigation view_navigation(bool is_private);
odata::navigation process_logs();
std::string log_path(std::string_view timestamp, std::string_view process_name);
/// Such as `P0DT00H20M00S`.
std::string duration_text(std::chrono::seconds length);
odata::named_values attributes_of(const element_handle& source);

/// The collection of `make(i)` for each `i` below `size`.
template <class Make>
odata::collection collection_of(std::uint64_t size, const Make& make) {
  return {size, [make](std::uint64_t i) { return odata::entity::of(make(i)); }};
}

/// The collection of `make(item)` for each of `items`, which it keeps.
template <class Item, class Make>
odata::collection collection_from(std::vector<Item> items, const Make& make) {
  const std::size_t size = items.size();
  return collection_of(size, [items = std::make_shared<std::vector<Item>>(std::move(items)),
                              make](std::uint64_t i) { return make((*items)[i]); });
}

/// The entity of `handle`, if `object` is not null.
template <class Handle>
std::optional<odata::entity> entity_if(const void* object, const Handle& handle) {
  if (object == nullptr) return std::nullopt;
  return odata::entity::of(handle);
}

}  // namespace tm1flow::emulator::resources
