
#include "emulator/resources/operation.hpp"

namespace tm1flow::emulator::resources {
namespace {

model::sandbox_name subject_of(const call& c) {
  return {c.caller.login.user, c.subject.as<sandbox_handle>().sandbox->name};
}

http::response change_sandbox(const call& c, const std::function<void(model::sandbox&)>& edit) {
  c.change([&](model::catalog& objects) { objects.change_sandbox(subject_of(c), edit); });
  return {};
}

void read_settings(const odata::json& body, model::sandbox& into) {
  body.allow_only({"Name", "IncludeInSandboxDimension"});
  refuse_renaming(body, into.name);
  body.read("IncludeInSandboxDimension", into.in_sandbox_dimension);
}

http::response create(call& c) {
  const odata::json body = c.body();
  model::sandbox made{body.at("Name").as_string()};
  model::check_object_name(made.name);
  read_settings(body, made);
  const model::sandbox_name which{c.caller.login.user, made.name};
  const model::catalog* objects = c.change([&](model::catalog& draft) {
    if (draft.sandboxes.find(which.name, which.owner) != nullptr) throw already_exists(which.name, "Sandbox");
    draft.sandboxes.put(which.name, made, which.owner);
  });
  return c.created("Sandboxes", sandbox_type, made.name, sandbox_handle{&objects->sandbox_at(which)});
}

http::response patch(call& c) {
  return change_sandbox(c, [body = c.body()](model::sandbox& s) { read_settings(body, s); });
}

http::response remove(call& c) {
  c.change(
      [which = subject_of(c)](model::catalog& objects) { objects.sandboxes.erase(which.name, which.owner); });
  return {};
}

void discard_changes(model::sandbox& s) {
  s.changes.clear();
}

http::response publish(call& c) {
  c.change([which = subject_of(c)](model::catalog& objects) {
    objects.overlay(which);
    objects.change_sandbox(which, discard_changes);
  });
  return {};
}

http::response merge(call& c) {
  const odata::json body = c.body();
  body.allow_only({"Target@odata.bind", "CleanAfter"});
  bool cleans = false;
  body.read("CleanAfter", cleans);
  const model::sandbox_name source = subject_of(c);
  c.change([&](model::catalog& objects) {
    const std::vector<model::cube_change> changes = objects.sandbox_at(source).changes;
    if (cleans) objects.change_sandbox(source, discard_changes);
    objects.change_sandbox(
        {source.owner, keys_of_bind(body.at("Target@odata.bind"), {"Sandboxes"}).front()},
        [&](model::sandbox& s) { s.changes.insert(s.changes.end(), changes.begin(), changes.end()); });
  });
  return {};
}

template <bool Loaded>
http::response set_loaded(call& c) {
  return change_sandbox(c, [](model::sandbox& s) { s.is_loaded = Loaded; });
}

constexpr operation operations[] = {
    {"POST", root_type, "Sandboxes", create},
    {"PATCH", sandbox_type, "", patch},
    {"DELETE", sandbox_type, "", remove},
    {"POST", sandbox_type, "tm1.Publish", publish},
    {"POST", sandbox_type, "tm1.Merge", merge},
    {"POST", sandbox_type, "tm1.DiscardChanges", [](call& c) { return change_sandbox(c, discard_changes); }},
    {"POST", sandbox_type, "tm1.Load", set_loaded<true>},
    {"POST", sandbox_type, "tm1.Unload", set_loaded<false>}};

}  // namespace

const odata::entity_type& sandbox_type() {
  using handle = sandbox_handle;
  using d = odata::describe<handle>;
  static const odata::entity_type type{
      "Sandbox",
      {d::field("Name", [](handle h) { return std::string_view(h.sandbox->name); }),
       d::field("IncludeInSandboxDimension", [](handle h) { return h.sandbox->in_sandbox_dimension; }),
       d::field("IsLoaded", [](handle h) { return h.sandbox->is_loaded; }),
       d::field("IsActive", [](handle) { return false; }),
       d::field("IsQueued", [](handle) { return false; })}};
  return type;
}

std::span<const operation> sandbox_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
