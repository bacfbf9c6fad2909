
#include "emulator/resources/execution.hpp"

namespace tm1flow::emulator::resources {
namespace {

using model::chore;
using odata::json;

chore::task task_from(const call& c, const json& given) {
  given.allow_only({"Process@odata.bind", "Parameters", "Step"});
  return {
      c.scope->objects->process_at(keys_of_bind(given.at("Process@odata.bind"), {"Processes"}).front()).name,
      arguments_from(given)};
}

void read_chore(const call& c, const json& given, chore& into) {
  given.allow_only({"Name", "StartTime", "DSTSensitive", "Active", "ExecutionMode", "Frequency", "Tasks"});
  refuse_renaming(given, into.name);
  given.read("StartTime", into.start_time);
  given.read("DSTSensitive", into.dst_sensitive);
  given.read("Active", into.active);
  given.read("Frequency", into.frequency);
  if (const json* mode = given.find("ExecutionMode")) {
    into.single_commit = enum_from<int>(*mode, execution_mode_names) == 0;
  }
  if (given.find("Tasks") != nullptr) into.tasks.clear();
  for (const json& task : given.list("Tasks")) into.tasks.push_back(task_from(c, task));
}

http::response create(call& c) {
  const json body = c.body();
  chore made{body.at("Name").as_string()};
  model::check_object_name(made.name);
  read_chore(c, body, made);
  const model::catalog* objects = c.change_as_admin([&](model::catalog& draft) {
    if (draft.chores.find(made.name) != nullptr) throw already_exists(made.name, "Chore");
    draft.chores.put(made.name, made);
  });
  return c.created("Chores", chore_type, made.name,
                   chore_handle{c.scope.get(), objects->chores.find(made.name)});
}

/// An operation that applies `Edit` to the chore, with the step of the task if the path names one.
template <void (*Edit)(const call&, chore&, std::size_t)>
http::response change(call& c) {
  const auto target = c.subject.as<chore_handle>();
  c.change_as_admin([&](model::catalog& draft) {
    chore changed = latest(draft.chores, target.chore->name);
    if (changed.tasks.size() < target.chore->tasks.size() && target.step >= changed.tasks.size()) {
      throw not_found(std::to_string(target.step), "ChoreTask");
    }
    Edit(c, changed, target.step);
    draft.chores.put(changed.name, changed);
  });
  return {};
}

void patch(const call& c, chore& target, std::size_t /*step*/) {
  read_chore(c, c.body(), target);
}

template <bool Active>
void set_active(const call& /*c*/, chore& target, std::size_t /*step*/) {
  target.active = Active;
}

/// The server's local time is UTC.
void set_start_time(const call& c, chore& target, std::size_t /*step*/) {
  const json body = c.body();
  std::string date = body.at("StartDate").as_string();
  for (const std::size_t dash : {7U, 10U}) {
    if (date.size() >= dash - 1 && (date + '-')[dash - 1] == '-') date.insert(dash - 2, 1, '0');
  }
  target.start_time = date + 'T' + body.at("StartTime").as_string() + 'Z';
}

void add_task(const call& c, chore& target, std::size_t /*step*/) {
  target.tasks.push_back(task_from(c, c.body()));
}

void replace_task(const call& c, chore& target, std::size_t step) {
  target.tasks[step] = task_from(c, c.body());
}

void remove_task(const call& /*c*/, chore& target, std::size_t step) {
  target.tasks.erase(target.tasks.begin() + static_cast<std::ptrdiff_t>(step));
}

http::response remove(call& c) {
  c.change_as_admin(
      [&](model::catalog& draft) { draft.chores.erase(c.subject.as<chore_handle>().chore->name); });
  return {};
}

task execute(call& c) {
  const chore& target = *c.subject.as<chore_handle>().chore;
  std::vector<planned_run> runs;
  runs.reserve(target.tasks.size());
  for (const chore::task& next : target.tasks) {
    runs.push_back({&c.scope->objects->process_at(next.process), next.arguments});
  }
  return execute_processes(c, std::move(runs), target.single_commit, report_only_aborts);
}

constexpr operation operations[] = {
    {"POST", chore_type, "tm1.Execute", nullptr, execute},
    {"POST", root_type, "Chores", create},
    {"PATCH", chore_type, "", change<patch>},
    {"DELETE", chore_type, "", remove},
    {"POST", chore_type, "tm1.Activate", change<set_active<true>>},
    {"POST", chore_type, "tm1.Deactivate", change<set_active<false>>},
    {"POST", chore_type, "tm1.SetServerLocalStartTime", change<set_start_time>},
    {"POST", chore_type, "Tasks", change<add_task>},
    {"PATCH", chore_task_type, "", change<replace_task>},
    {"DELETE", chore_task_type, "", change<remove_task>}};

}  // namespace

std::span<const operation> chore_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
