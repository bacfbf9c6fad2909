#include "cli/serve_flags.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "base/failure.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace tm1flow::cli {
namespace {

using emulator::fault;
using emulator::options;
using emulator::server_model;

constexpr double longest = 1e7;

void add_seconds(CLI::App& group, const std::string& name, std::chrono::microseconds& field,
                 const std::string& help) {
  const auto set = [&field](double seconds) {
    field = std::chrono::ceil<std::chrono::microseconds>(std::chrono::duration<double>(seconds));
  };
  group.add_option_function<double>(name, set, help)
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, longest).description(""));
}

void add_switch(CLI::App& group, const std::string& name, bool& field, const std::string& help) {
  group.add_flag(field ? "!--no-" + name : "--" + name, field, help);
}

server_model& model_of(options& settings) {
  return settings.model ? *settings.model : settings.model.emplace();
}

/// `KIND[:EVERY[:TEXT]]`.
emulator::recurring_fault parse_fault(std::string_view typed) {
  using enum fault::kind;
  static const std::map<std::string_view, fault> kinds{{"drop-before", {drop_before}},
                                                       {"drop-after", {drop_after}},
                                                       {"cut-body", {cut_body, 1}},
                                                       {"stall", {stall}},
                                                       {"stall-body", {stall_body, 1}},
                                                       {"bad-gateway", {bad_gateway}},
                                                       {"bad-gateway-after", {bad_gateway_after}},
                                                       {"expire-sessions", {expire_sessions}}};
  const auto next_part = [&] {
    const std::string_view part = typed.substr(0, typed.find(':'));
    typed.remove_prefix(std::min(part.size() + 1, typed.size()));
    return part;
  };
  const std::string_view name = next_part();
  const auto kind = kinds.find(name);
  if (kind == kinds.end()) refuse("--fault: " + text::quote(name) + " is no kind of fault; see --help");
  const auto every = typed.empty() ? 1 : text::parse_number<std::size_t>(next_part()).value_or(0);
  if (every == 0) refuse("--fault: EVERY must be a whole number from 1");
  return {kind->second, every, std::string(typed)};
}

void add_setup(CLI::App& group, serve_arguments& arguments) {
  options& settings = arguments.options;
  group.add_option("--tm1-version", settings.version, "11 (the default) or 12")
      ->type_name("N")
      ->check(CLI::IsMember({"11", "12"}).description(""));
  group.add_option("--threads", settings.threads, "Of the emulator itself")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  const auto add_users = [&arguments](const std::vector<std::string>& users) {
    for (const std::string& user : users) {
      const std::size_t colon = user.find(':');
      if (colon == 0 || colon == std::string::npos) refuse("--user: expected NAME:PASSWORD");
      arguments.users.emplace_back(user.substr(0, colon), user.substr(colon + 1));
    }
  };
  group.add_option_function<std::vector<std::string>>("--user", add_users, "Add a user without admin rights")
      ->type_name("NAME:PASSWORD");
  add_switch(group, "gzip", settings.gzip, "Never compress replies");
  add_switch(group, "sandbox-dimension", settings.sandbox_dimension, "Show the Sandboxes dimension");
  add_switch(group, "decimal-comma", settings.decimal_comma, "The server's locale writes 1.234,5");
  group.add_option("--max-view-cells", settings.max_view_cells, "Refuse larger queries");
  group.add_option("--max-request-bytes", settings.max_request_bytes, "Answer longer bodies with 413");
  group.add_option("--max-logins", settings.max_logins, "Refuse later logins");
  group
      .add_option("--max-login-attempts", settings.max_login_attempts, "Wrong passwords that lock a user out")
      ->capture_default_str();
  add_seconds(group, "--session-timeout", settings.session_timeout, "End idle sessions");
  add_seconds(group, "--connection-timeout", settings.connection_timeout, "Close idle connections");
}

void add_faults(CLI::App& group, options& settings) {
  const auto add = [&settings](const std::vector<std::string>& faults) {
    for (const std::string& typed : faults) settings.faults.push_back(parse_fault(typed));
  };
  group
      .add_option_function<std::vector<std::string>>(
          "--fault", add,
          "For every EVERYth request whose request line holds TEXT. Kinds: drop-before, drop-after, "
          "cut-body, stall, stall-body, bad-gateway, bad-gateway-after, expire-sessions")
      ->type_name("KIND[:EVERY[:TEXT]]");
  add_seconds(group, "--gateway-limit", settings.gateway_limit, "Answer slower requests with an HTML 502");
  add_switch(group, "gateway-closes", settings.gateway_closes, "Close their connection instead");
  add_switch(group, "restart-processes", settings.restart_processes, "Roll back and rerun each process once");
}

void add_timing(CLI::App& group, options& settings) {
  add_seconds(group, "--round-trip", settings.round_trip, "Added to each request");
  add_seconds(group, "--query-time", settings.query_time, "Added to each query");
  add_seconds(group, "--cancel-time", settings.cancel_time, "Before cancelled work stops");
  group
      .add_option_function<unsigned>(
          "--cores", [&settings](unsigned n) { model_of(settings).cores = n; },
          "Turn on the server model, as does each flag below")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  group
      .add_option_function<double>(
          "--slowdown", [&settings](double x) { model_of(settings).slowdown = x; },
          "Extra time at twice as much work as cores")
      ->type_name("FRACTION")
      ->check(CLI::Range(0.0, 100.0).description(""));
  using rate = std::pair<const char*, server_model::time server_model::*>;
  for (const rate& r : {rate{"--cell-read", &server_model::cell_read},
                        {"--cell-read-by-process", &server_model::cell_read_by_process},
                        {"--cell-write-by-update", &server_model::cell_write_by_update},
                        {"--cell-write-by-cellset", &server_model::cell_write_by_cellset},
                        {"--cell-write-by-statement", &server_model::cell_write_by_statement},
                        {"--cell-write-by-file", &server_model::cell_write_by_file},
                        {"--statement", &server_model::statement}}) {
    group
        .add_option_function<double>(
            r.first, [&settings, r](double x) { model_of(settings).*r.second = server_model::time(x); })
        ->type_name("MICROSECONDS")
        ->default_str(text::number_text((server_model().*r.second).count()))
        ->check(CLI::Range(0.0, longest).description(""));
  }
}

void add_readings(CLI::App& group, options& settings) {
  group.add_flag_callback("--refuse-unknown-members",
                          [&settings] { settings.unknown_members = emulator::unknown_member::refused; });
  using reading = std::pair<const char*, bool&>;
  for (const auto& [name, field] : {reading{"honour-wait", settings.honour_wait},
                                    {"keep-async-results", settings.keep_async_results},
                                    {"alias-as-member-name", settings.alias_as_member_name},
                                    {"hide-rules-from-non-admins", settings.hide_rules_from_non_admins},
                                    {"suppress-consolidated-text", settings.suppress_consolidated_text},
                                    {"feed-rule-cells", settings.feed_rule_cells},
                                    {"flags-need-company", settings.flags_need_company},
                                    {"atomic-update-arrays", settings.atomic_update_arrays},
                                    {"zero-out-below-consolidations", settings.zero_out_below_consolidations},
                                    {"zero-out-widens-empty-sets", settings.zero_out_widens_empty_sets},
                                    {"colon-always-names-hierarchy", settings.colon_always_names_hierarchy},
                                    {"exact-string-to-number-ex", settings.exact_string_to_number_ex},
                                    {"current-minor-error-counts", settings.current_minor_error_counts},
                                    {"reverse-properties", settings.reverse_properties}}) {
    add_switch(group, name, field, "");
  }
}

}  // namespace

void add_serve_flags(CLI::App& command, serve_arguments& arguments) {
  command.add_option("--port", arguments.options.port, "0 takes a free one")->required();
  command.add_flag("--empty", arguments.empty, "Leave out the sample model");
  command.add_flag("--tls", arguments.options.tls, "Serve HTTPS with a new self-signed certificate");
  command.add_option("--certificate", arguments.certificate, "Where --tls writes that certificate")
      ->type_name("FILE")
      ->capture_default_str();
  command.option_defaults()->group("Setup (a limit of 0 is none)");
  add_setup(command, arguments);
  command.option_defaults()->group("Faults");
  add_faults(command, arguments.options);
  command.option_defaults()->group("Timing");
  add_timing(command, arguments.options);
  command.option_defaults()->group("Other readings of unverified behaviour (see docs/emulator.md)");
  add_readings(command, arguments.options);
}

}  // namespace tm1flow::cli
