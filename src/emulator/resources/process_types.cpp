#include <array>
#include <variant>

#include "emulator/odata/json_writer.hpp"
#include "emulator/resources/types.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::entity;
using odata::entity_type;
using odata::key;
using odata::named_values;
using odata::value;
using std::string_view;

value value_of(const auto& variant) {
  return std::visit([](const auto& content) { return value(content); }, variant);
}

string_view type_name(bool is_numeric) {
  return is_numeric ? "Numeric" : "String";
}

template <std::size_t Index>
odata::property procedure(string_view name) {
  return odata::describe<process_handle>::field(
      name, [](process_handle h) { return string_view(h.process->procedures[Index]); });
}

std::string parameters_of(process_handle h) {
  return odata::json_array(h.process->parameters, [](const model::process::parameter& p) {
    return named_values{{"Name", p.name},
                        {"Prompt", p.prompt},
                        {"Value", value_of(p.value)},
                        {"Type", type_name(std::holds_alternative<double>(p.value))}};
  });
}

std::string variables_of(process_handle h) {
  return odata::json_array(h.process->variables, [](const model::process::variable& v) {
    return named_values{{"Name", v.name},
                        {"Type", type_name(v.is_numeric)},
                        {"Position", static_cast<std::int64_t>(v.position)},
                        {"StartByte", 0.0},
                        {"EndByte", 0.0}};
  });
}

named_values source_of(process_handle h) {
  named_values result;
  for (const auto& [name, setting] : h.process->source) result.emplace_back(name, value_of(setting));
  return result;
}

const model::chore::task& task_of(chore_handle h) {
  return h.chore->tasks[h.step];
}

}  // namespace

const entity_type& process_type() {
  using handle = process_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "Process",
      {d::field("Name", [](handle h) { return string_view(h.process->name); }),
       d::field("HasSecurityAccess", [](handle h) { return h.process->has_security_access; }),
       procedure<0>("PrologProcedure"), procedure<1>("MetadataProcedure"), procedure<2>("DataProcedure"),
       procedure<3>("EpilogProcedure"),
       d::complex(
           "DataSource", [](handle h) { return source_of(h); }, "Type"),
       d::raw("Parameters", [](handle h) { return parameters_of(h); }),
       d::raw("Variables", [](handle h) { return variables_of(h); }),
       d::field("UIData", [](handle h) { return string_view(h.process->ui_data); }),
       d::raw("VariablesUIData",
              [](handle h) {
                return odata::json_array(h.process->variables_ui_data,
                                         [](string_view text) { return value(text); });
              })},
      {process_logs()}};
  return type;
}

const entity_type& run_result_type() {
  using handle = run_result_handle;
  using d = odata::describe<handle>;
  static constexpr std::array<string_view, 6> statuses{"CompletedSuccessfully", "Aborted",
                                                       "HasMinorErrors",        "QuitCalled",
                                                       "CompletedWithMessages", "RollbackCalled"};
  static const entity_type type{
      "ProcessExecuteResult",
      {d::field("ProcessExecuteStatusCode", [](handle h) { return statuses[h.status]; })},
      {d::one("ErrorLogFile", log_type, [](handle h) { return entity_if(h.log.file, h.log); })}};
  return type;
}

const entity_type& chore_type() {
  using handle = chore_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "Chore",
      {d::field("Name", [](handle h) { return string_view(h.chore->name); }),
       d::field("StartTime", [](handle h) { return string_view(h.chore->start_time); }),
       d::field("DSTSensitive", [](handle h) { return h.chore->dst_sensitive; }),
       d::field("Active", [](handle h) { return h.chore->active; }),
       d::field("ExecutionMode",
                [](handle h) { return execution_mode_names[h.chore->single_commit ? 0 : 1]; }),
       d::field("Frequency", [](handle h) { return string_view(h.chore->frequency); })},
      {d::many("Tasks", chore_task_type, [](handle h) {
        return collection_of(h.chore->tasks.size(),
                             [h](std::uint64_t i) { return handle{h.scope, h.chore, i}; });
      })}};
  return type;
}

const entity_type& chore_task_type() {
  using handle = chore_handle;
  using d = odata::describe<handle>;
  static const entity_type type{
      "ChoreTask",
      {d::field("Step", [](handle h) { return h.step; }),
       d::raw("Parameters",
              [](handle h) {
                return odata::json_array(task_of(h).arguments, [](const model::argument& a) {
                  return named_values{{"Name", a.name}, {"Value", value_of(a.value)}};
                });
              })},
      {d::one("Process", process_type,
              [](handle h) {
                const model::process* found = h.scope->objects->processes.find(task_of(h).process);
                return entity_if(found, process_handle{h.scope, found});
              }),
       d::one("Chore", chore_type, [](handle h) { return entity::of(h); })}};
  return type;
}

std::vector<odata::navigation> process_navigations() {
  using d = odata::describe<root_handle>;
  return {d::keyed(
              "Processes", process_type,
              [](root_handle h) {
                return collection_from(h.scope->objects->processes.list(),
                                       [h](const model::process* p) { return process_handle{h.scope, p}; });
              },
              [](root_handle h, const key& k) {
                return entity::of(process_handle{h.scope, &h.scope->objects->process_at(k.single())});
              }),
          d::keyed(
              "Chores", chore_type,
              [](root_handle h) {
                return collection_from(h.scope->objects->chores.list(),
                                       [h](const model::chore* c) { return chore_handle{h.scope, c}; });
              },
              [](root_handle h, const key& k) {
                const model::chore* found = h.scope->objects->chores.find(k.single());
                return entity_if(found, chore_handle{h.scope, found});
              })};
}

}  // namespace tm1flow::emulator::resources
