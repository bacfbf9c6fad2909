#include <array>

#include "emulator/odata/json_writer.hpp"
#include "emulator/resources/execution.hpp"

namespace tm1flow::emulator::resources {
namespace {

using model::process;
using odata::json;

constexpr std::array<odata::enumerator, 2> value_type_names{{{1, "String"}, {2, "Numeric"}}};

bool is_numeric(const json& type) {
  return enum_from<int>(type, value_type_names) == 2;
}

process::parameter parameter_from(const json& given) {
  given.allow_only({"Name", "Prompt", "Value", "Type"});
  process::parameter result{given.at("Name").as_string(), "", ""};
  given.read("Prompt", result.prompt);
  const json& value = given.at("Value");
  const json* type = given.find("Type");
  if (type != nullptr ? is_numeric(*type) : value.what == json::kind::number) {
    result.value = value.as_number();
  } else {
    result.value = value.as_string();
  }
  return result;
}

process::variable variable_from(const json& given) {
  given.allow_only({"Name", "Type", "Position", "StartByte", "EndByte"});
  return {given.at("Name").as_string(), is_numeric(given.at("Type")), given.at("Position").as_count()};
}

void read_source(const json& given, process& into) {
  given.allow_only({"Type", "dataSourceNameForServer", "dataSourceNameForClient", "asciiDecimalSeparator",
                    "asciiDelimiterChar", "asciiDelimiterType", "asciiHeaderRecords", "asciiQuoteCharacter",
                    "asciiThousandSeparator", "view", "subset", "query", "userName", "password",
                    "usesUnicode", "jsonRootPointer", "jsonVariableMapping"});
  into.source = {{"Type", given.at("Type").as_string()}};
  for (const json& member : given.items) {
    if (member.what == json::kind::boolean) into.source[member.key] = member.as_bool();
    if (member.what == json::kind::number) into.source[member.key] = member.number;
    if (member.what == json::kind::string) into.source[member.key] = member.text;
  }
}

template <class Item, class Read>
void read_list(const json& owner, std::string_view name, std::vector<Item>& into, Read read) {
  if (owner.find(name) != nullptr) into.clear();
  for (const json& item : owner.list(name)) into.push_back(std::invoke(read, item));
}

/// Code that does not compile can be saved.
process updated(process result, const json& given) {
  given.allow_only({"Name", "PrologProcedure", "MetadataProcedure", "DataProcedure", "EpilogProcedure",
                    "HasSecurityAccess", "UIData", "DataSource", "Parameters", "Variables",
                    "VariablesUIData"});
  if (result.name.empty()) given.read("Name", result.name);
  refuse_renaming(given, result.name);
  for (std::size_t p = 0; p < result.procedures.size(); ++p) {
    given.read(std::string(model::procedure_names[p]) + "Procedure", result.procedures[p]);
  }
  given.read("HasSecurityAccess", result.has_security_access);
  given.read("UIData", result.ui_data);
  if (const json* source = given.find("DataSource")) read_source(*source, result);
  read_list(given, "Parameters", result.parameters, parameter_from);
  read_list(given, "Variables", result.variables, variable_from);
  read_list(given, "VariablesUIData", result.variables_ui_data, &json::as_string);
  return result;
}

const process& subject_of(const call& c) {
  return *c.subject.as<process_handle>().process;
}

http::response create(call& c) {
  const process made = updated({}, c.body());
  model::check_object_name(made.name);
  const model::catalog* objects = c.change_as_admin([&](model::catalog& draft) {
    if (draft.processes.find(made.name) != nullptr) throw already_exists(made.name, "Process");
    draft.processes.put(made.name, made);
  });
  return c.created("Processes", process_type, made.name,
                   process_handle{c.scope.get(), &objects->process_at(made.name)});
}

http::response patch(call& c) {
  const std::string& name = subject_of(c).name;
  c.change_as_admin(
      [&](model::catalog& draft) { draft.processes.put(name, updated(draft.process_at(name), c.body())); });
  return {};
}

http::response remove(call& c) {
  c.change_as_admin([&](model::catalog& draft) { draft.processes.erase(subject_of(c).name); });
  return {};
}

/// The process that the path names, or else the one in the body.
const process& process_of(const call& c, const json& body, bool is_unbound) {
  if (!is_unbound) {
    body.allow_only({"Parameters"});
    return subject_of(c);
  }
  c.scope->require_admin();
  body.allow_only({"Process", "Parameters"});
  return *c.scope->keep(updated({}, body.at("Process")));
}

template <bool Unbound>
http::response compile(call& c) {
  std::vector<ti::syntax_error> errors;
  if (auto error = ti::compile(process_of(c, c.body(), Unbound)).error) errors.push_back(std::move(*error));
  const std::string list = odata::json_array(errors, [](const ti::syntax_error& e) {
    return odata::named_values{{"Procedure", e.procedure},
                               {"LineNumber", static_cast<std::int64_t>(e.line)},
                               {"Message", e.message}};
  });
  return c.show_members(200, {{"value", odata::raw_json{list}}});
}

http::response report_status(const call& c, ti::status outcome, const model::file* log) {
  return c.show(
      201, "ProcessExecuteResult", run_result_type(),
      odata::entity::of(run_result_handle{static_cast<std::uint8_t>(outcome), {c.scope.get(), log}}));
}

template <bool Unbound, auto Report>
task execute(call& c) {
  // Bad query options are refused before the run, not after its commit.
  odata::project_items(run_result_type(), c.scope->options, c.style);
  const json body = c.body();
  return execute_processes(c, {{&process_of(c, body, Unbound), arguments_from(body)}}, true, Report);
}

constexpr operation operations[] = {
    {"POST", root_type, "ExecuteProcessWithReturn", nullptr, execute<true, report_status>},
    {"POST", process_type, "tm1.ExecuteWithReturn", nullptr, execute<false, report_status>},
    {"POST", root_type, "ExecuteProcess", nullptr, execute<true, report_only_aborts>},
    {"POST", process_type, "tm1.Execute", nullptr, execute<false, report_only_aborts>},
    {"POST", root_type, "CompileProcess", compile<true>},
    {"POST", process_type, "tm1.Compile", compile<false>},
    {"POST", root_type, "Processes", create},
    {"PATCH", process_type, "", patch},
    {"DELETE", process_type, "", remove}};

}  // namespace

std::span<const operation> process_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
