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

template <class Object, class Make>
collection list_of(const std::vector<model::listed<Object>>& objects, bool with_control_objects, Make make) {
  std::vector<const Object*> shown;
  for (const auto& entry : objects) {
    if (with_control_objects || !entry.key.starts_with('}')) shown.push_back(entry.object.get());
  }
  return collection_of(shown.size(), [shown, make](std::uint64_t i) { return make(shown[i]); });
}

collection cubes(handle h, bool with_control_objects) {
  return list_of(h.scope->objects->cubes(), with_control_objects, [h](const model::cube* cube) {
    return cube_handle{h.scope->objects.get(), cube, h.scope->hides_rules};
  });
}

collection dimensions(handle h, bool with_control_objects) {
  return list_of(
      h.scope->objects->dimensions(), with_control_objects,
      [h](const model::dimension* dimension) { return dimension_handle{h.scope->objects.get(), dimension}; });
}

/// What the session keeps under a key, or null.
template <class Object>
const Object* held(handle h, holdings<const Object> session::* where, const key& k) {
  const auto owner = h.scope->session.lock();
  return owner ? h.scope->pin(((*owner).*where).find(k.single())) : nullptr;
}

const entity_type& configuration_type() {
  static const entity_type type{
      "Configuration", {d::field("ProductVersion", [](handle) { return string_view("11.8.03500.6"); })}};
  return type;
}

const entity_type& admin_group_type() {
  static const entity_type type{"Group", {d::field("Name", [](handle) { return string_view("ADMIN"); })}};
  return type;
}

const entity_type& user_type() {
  static const entity_type type{"User",
                                {d::field("Name", [](handle h) { return string_view(h.scope->login.user); }),
                                 d::field("Type",
                                          [](handle h) {
                                            return h.scope->login.is_admin ? odata::enumerator{3, "Admin"}
                                                                           : odata::enumerator{0, "User"};
                                          })},
                                {d::many("Groups", admin_group_type, [](handle h) {
                                  return collection_of(h.scope->login.is_admin ? 1 : 0,
                                                       [h](std::uint64_t) { return h; });
                                })}};
  return type;
}

}  // namespace

const entity_type& session_type() {
  static const entity_type type{"Session",
                                {d::field("ID", [](handle h) { return h.scope->login.session_id; })},
                                {d::one("User", user_type, same_handle)}};
  return type;
}

const entity_type& root_type() {
  // A server lists none of the cellsets and member sets that it holds.
  constexpr auto nothing = [](handle) { return collection(); };
  static const entity_type type{
      "Service",
      {},
      {d::one("Configuration", configuration_type, same_handle),
       d::one("ActiveSession", session_type, same_handle), d::one("ActiveUser", user_type, same_handle),
       d::keyed(
           "Cubes", cube_type, [](handle h) { return cubes(h, true); },
           [](handle h, const key& k) {
             const model::catalog* objects = h.scope->objects.get();
             return entity::of(cube_handle{objects, &objects->cube_at(k.single()), h.scope->hides_rules});
           }),
       d::keyed(
           "Dimensions", dimension_type, [](handle h) { return dimensions(h, true); },
           [](handle h, const key& k) {
             const model::catalog* objects = h.scope->objects.get();
             return entity::of(dimension_handle{objects, &objects->dimension_at(k.single())});
           }),
       d::many("ModelCubes", cube_type, [](handle h) { return cubes(h, false); }),
       d::many("ModelDimensions", dimension_type, [](handle h) { return dimensions(h, false); }),
       d::keyed("Cellsets", cellset_type, nothing,
                [](handle h, const key& k) {
                  const mdx::cellset* found = held(h, &session::cellsets, k);
                  return entity_if(found, cellset_handle{found, h.scope->hides_rules});
                }),
       d::keyed("MemberSets", axis_type, nothing, [](handle h, const key& k) {
         const mdx::axis* found = held(h, &session::member_sets, k);
         return entity_if(found, axis_handle{found});
       })}};
  return type;
}

}  // namespace tm1flow::emulator::resources
