#include <chrono>

#include "emulator/resources/types.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::collection;
using odata::entity;
using odata::entity_type;
using odata::key;
using std::string_view;
using handle = root_handle;
using d = odata::describe<handle>;

constexpr auto same_handle = [](handle h) { return entity::of(h); };

collection cubes(handle h, bool with_control_objects) {
  auto shown = h.scope->objects->cubes().list();
  std::erase_if(shown,
                [&](const model::cube* c) { return !with_control_objects && c->name.starts_with('}'); });
  return collection_from(
      shown, [h](const model::cube* c) { return cube_handle{h.scope->objects.get(), c, h.scope}; });
}

collection dimensions(handle h, bool with_control_objects) {
  auto shown = h.scope->objects->dimensions().list();
  std::erase_if(
      shown, [&](const model::dimension* x) { return !with_control_objects && x->name().starts_with('}'); });
  return collection_from(
      shown, [h](const model::dimension* x) { return dimension_handle{h.scope->objects.get(), x, h.scope}; });
}

/// What the session keeps under a key, or null.
template <class Object>
const Object* held(handle h, holdings<const Object> session::* where, const std::string& id) {
  const auto owner = h.scope->session.lock();
  return owner ? h.scope->pin(((*owner).*where).find(id)) : nullptr;
}

const entity_type& configuration_type() {
  static const entity_type type{"Configuration",
                                {d::field("ServerName", [](handle) { return string_view("Emulator"); }),
                                 d::field("ProductVersion", [](handle h) {
                                   return string_view(h.scope->is_v11() ? "11.8.03500.6" : "12.6.0");
                                 })}};
  return type;
}

const entity_type& administration_type() {
  static const entity_type type{"AdministrationSettings",
                                {d::field("DisableSandboxing", [](handle) { return false; }),
                                 d::field("EnableSandboxDimension", [](handle h) {
                                   return h.scope->server->settings.sandbox_dimension;
                                 })}};
  return type;
}

const entity_type& http_settings_type() {
  static const entity_type type{"HTTPSettings", {d::field("SessionTimeout", [](handle h) {
                                  return duration_text(std::chrono::ceil<std::chrono::seconds>(
                                      h.scope->server->settings.session_timeout));
                                })}};
  return type;
}

const entity_type& access_type() {
  static const entity_type type{
      "AccessSettings", {}, {odata::inlined(d::one("HTTP", http_settings_type, same_handle))}};
  return type;
}

const entity_type& settings_type() {
  static const entity_type type{"ServerSettings",
                                {},
                                {odata::inlined(d::one("Access", access_type, same_handle)),
                                 odata::inlined(d::one("Administration", administration_type, same_handle))}};
  return type;
}

std::vector<odata::navigation> model_navigations() {
  // A server lists none of the cellsets and member sets that it holds.
  constexpr auto nothing = [](handle) { return collection(); };
  return {d::one("Configuration", configuration_type, same_handle),
          d::one("ActiveConfiguration", settings_type,
                 [](handle h) {
                   h.scope->require_admin();
                   return entity::of(h);
                 }),
          d::keyed(
              "Cubes", cube_type, [](handle h) { return cubes(h, true); },
              [](handle h, const key& k) {
                const model::catalog* objects = h.scope->objects.get();
                return entity::of(cube_handle{objects, &objects->cube_at(k.single()), h.scope});
              }),
          d::keyed(
              "Dimensions", dimension_type, [](handle h) { return dimensions(h, true); },
              [](handle h, const key& k) {
                const model::catalog* objects = h.scope->objects.get();
                return entity::of(dimension_handle{objects, &objects->dimension_at(k.single()), h.scope});
              }),
          d::many("ModelCubes", cube_type, [](handle h) { return cubes(h, false); }),
          d::many("ModelDimensions", dimension_type, [](handle h) { return dimensions(h, false); }),
          d::keyed("Cellsets", cellset_type, nothing,
                   [](handle h, const key& k) {
                     const mdx::cellset* found =
                         held(h, &session::cellsets, h.scope->cellset_key(k.single()));
                     return entity_if(found, cellset_handle{found, h.scope});
                   }),
          d::keyed("MemberSets", axis_type, nothing,
                   [](handle h, const key& k) {
                     const mdx::axis* found = held(h, &session::member_sets, k.single());
                     return entity_if(found, axis_handle{found});
                   }),
          d::keyed(
              "Sandboxes", sandbox_type,
              [](handle h) {
                return collection_from(h.scope->objects->sandboxes.list(h.scope->login.user),
                                       [](const model::sandbox* s) { return sandbox_handle{s}; });
              },
              [](handle h, const key& k) {
                return entity::of(
                    sandbox_handle{&h.scope->objects->sandbox_at({h.scope->login.user, k.single()})});
              })};
}

}  // namespace

const entity_type& root_type() {
  static const entity_type type = [] {
    entity_type result{"Service"};
    for (const auto& area :
         {model_navigations(), session_navigations(), process_navigations(), file_navigations()}) {
      result.navigations.insert(result.navigations.end(), area.begin(), area.end());
    }
    return result;
  }();
  return type;
}

}  // namespace tm1flow::emulator::resources
