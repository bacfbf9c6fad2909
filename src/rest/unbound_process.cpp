#include "rest/unbound_process.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "text/escape.hpp"
#include "text/wording.hpp"

namespace tm1flow::rest {

namespace json = boost::json;
namespace {

constexpr std::size_t longest_log = 1000;

json::object source_of(const unbound_process& process) {
  if (!process.view.empty()) {
    return {{"Type", "TM1CubeView"},
            {"dataSourceNameForServer", process.cube},
            {"dataSourceNameForClient", process.cube},
            {"view", process.view}};
  }
  if (process.file.empty()) return {{"Type", "None"}};
  return {{"Type", "ASCII"},
          {"dataSourceNameForServer", process.file},
          {"dataSourceNameForClient", process.file},
          {"asciiDelimiterType", "Character"},
          {"asciiDelimiterChar", ","},
          {"asciiQuoteCharacter", "\""},
          {"asciiHeaderRecords", 0},
          {"asciiDecimalSeparator", "."},
          {"asciiThousandSeparator", ""}};
}

rest_request request_for(const unbound_process& process) {
  json::array variables;
  for (const std::string& name : process.variables) {
    variables.push_back(json::object{{"Name", name},
                                     {"Type", "String"},
                                     {"Position", variables.size() + 1},
                                     {"StartByte", 0},
                                     {"EndByte", 0}});
  }
  json::object body;
  body["Process"] = json::object{{"Name", ""},
                                 {"PrologProcedure", process.prolog},
                                 {"MetadataProcedure", ""},
                                 {"DataProcedure", process.data},
                                 {"EpilogProcedure", process.epilog},
                                 {"HasSecurityAccess", false},
                                 {"Parameters", json::array()},
                                 {"DataSource", source_of(process)},
                                 {"Variables", std::move(variables)}};
  rest_request request("POST", "ExecuteProcessWithReturn?$expand=*", json::serialize(body));
  request.safe_to_repeat = process.is_safe_to_repeat;
  request.long_running = true;
  return request;
}

awaitable<void> read_reply(session::exchange& call, std::string& body, bool& was_lost) {
  try {
    body = co_await call.read_all();
  } catch (const error& failure) {
    was_lost = was_lost || failure.may_have_taken_effect();
    throw;
  }
}

awaitable<void> run_once(service tm1, const rest_request& request, std::string& body, bool& was_lost,
                         std::stop_token stop) {
  session::exchange call(tm1.sessions, request, std::move(stop));
  co_await async::finally(read_reply(call, body, was_lost), call.finish());
}

std::string text_at(const json::value& document, std::string_view pointer) {
  json::error_code absent;
  const json::value* const found = document.find_pointer(pointer, absent);
  return found != nullptr && found->is_string() ? std::string(found->get_string()) : std::string();
}

awaitable<std::string> read_log(service tm1, std::string name, std::stop_token stop) {
  std::string log;
  try {
    const rest_reply reply =
        co_await send(tm1, rest_request("GET", "ErrorLogFiles" + text::odata_key(name) + "/Content"), stop);
    std::string_view start = reply.body;
    if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
    // Whole lines, so that no character is cut in two.
    if (start.size() > longest_log) start = start.substr(0, start.find_last_of("\n ", longest_log) + 1);
    log = text::trim(start);
  } catch (const error&) {
    log = "see " + name;
  }
  co_return log;
}

}  // namespace

void unbound_process::work_in(const std::string& sandbox, file_support support) {
  if (sandbox.empty()) {
    if (support.has_sandboxes) prolog += "SetUseActiveSandboxProperty(0);\r\n";
    return;
  }
  const std::string name = text::ti_string(sandbox);
  prolog += "ServerActiveSandboxSet(" + name + ");\r\nSetUseActiveSandboxProperty(1);\r\n";
  epilog += "If(ServerActiveSandboxGet() @<> " + name + "); ProcessError; EndIf;\r\n";
}

std::string process_result::describe() const {
  return "the server's process ended as " + text::quote(status) + (log.empty() ? "" : ": " + log);
}

awaitable<process_result> run(service tm1, const unbound_process& process, std::stop_token stop) {
  const rest_request request = request_for(process);
  process_result result;
  std::string body;
  co_await tm1.sessions.retry([&] { return run_once(tm1, request, body, result.follows_lost_attempt, stop); },
                              stop);
  json::error_code not_json;
  const json::value reply = json::parse(body, not_json);
  result.status = text_at(reply, "/ProcessExecuteStatusCode");
  if (result.status.empty()) {
    throw error(errc::protocol, "the server gave no status for its process").after_sending();
  }
  const std::string log = text_at(reply, "/ErrorLogFile/Filename");
  if (!result.is_success() && !log.empty()) result.log = co_await read_log(tm1, log, stop);
  co_return result;
}

}  // namespace tm1flow::rest
