#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/failure.hpp"
#include "cli/runtime.hpp"
#include "cli/serve_flags.hpp"
#include "os/system.hpp"
#include "text/wording.hpp"

namespace tm1flow::cli {
namespace {

void add_config_option(CLI::App& command, std::string& file) {
  command.add_option("--config", file, "TM1py's config.ini")->type_name("INI")->capture_default_str();
}

void add_run(CLI::App& app, run_arguments& arguments, exit_code& result) {
  auto& command = *app.add_subcommand("run", "Run a job file");
  command.add_option("job", arguments.job, "A YAML or JSON job file")->type_name("FILE")->required();
  add_config_option(command, arguments.config);
  command.add_option("--report", arguments.report, "Write each slice's outcome as JSON")->type_name("FILE");
  command.callback([&] { result = run_job(arguments); });
}

void add_plan(CLI::App& app, plan_arguments& arguments, exit_code& result) {
  auto& command =
      *app.add_subcommand("plan", "Show a job's slices, files, clears and collisions, and change nothing");
  command.add_option("job", arguments.job, "A YAML or JSON job file")->type_name("FILE")->required();
  add_config_option(command, arguments.config);
  command.add_flag("--json", arguments.json, "Print it as JSON");
  command.callback([&] { result = plan_job(arguments); });
}

void add_character_option(CLI::App& command, const std::string& name, auto& field, const std::string& help) {
  const auto set = [name, &field](const std::string& typed) {
    field = checking(name, [&] { return text::parse_character(typed); });
  };
  command.add_option_function<std::string>(name, set, help)->type_name("CHAR");
}

void add_query(CLI::App& app, query_arguments& arguments, exit_code& result) {
  auto& command = *app.add_subcommand("query", "Print an MDX query's cells as CSV");
  query_options& options = arguments.options;
  command.add_option("mdx", arguments.mdx, "The query")->required();
  add_config_option(command, arguments.config);
  command.add_option("--instance", arguments.instance, "Its section, if it has several");
  command.add_flag("--skip-zeros", options.skip_zeros, "Leave out empty and zero cells");
  command.add_flag("--skip-consolidated-cells", options.skip_consolidated_cells,
                   "Leave out consolidated cells");
  command.add_flag("--skip-rule-derived-cells", options.skip_rule_derived_cells,
                   "Leave out cells that rules calculate");
  command.add_option("--sandbox-name", options.sandbox_name, "Read this sandbox")->type_name("NAME");
  command.add_flag("!--no-check-names", options.check_names, "Do not check that the members named exist");
  const auto add_aliases = [&options](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t equals = pair.find('=');
      if (equals == std::string::npos) refuse("--alias: expected COLUMN=ALIAS, found " + text::quote(pair));
      options.aliases[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--alias", add_aliases,
                                                     "Name a column's elements by an alias")
      ->type_name("COLUMN=ALIAS")
      ->allow_extra_args(false);
  add_character_option(command, "--delimiter", arguments.format.delimiter, "Between fields: , ; | or tab");
  add_character_option(command, "--decimal", arguments.format.decimal, "The decimal mark: . or ,");
  command.add_flag("!--no-guard-formulas", arguments.format.guard_formulas,
                   "Do not put ' before text such as =1+1");
  command.callback([&] { result = query(arguments); });
}

void add_demo(CLI::App& app, std::string& directory, exit_code& result) {
  auto& command =
      *app.add_subcommand("demo", "Run an export, an import and a copy on the emulator's sample model");
  command.add_option("--directory", directory, "Where its files go")->capture_default_str();
  command.callback([&] { result = demo(directory); });
}

exit_code dispatch(int argc, char** argv) {
  CLI::App app("Moves IBM TM1 / Planning Analytics data, many slices at a time.", "tm1flow");
  app.set_version_flag("--version", "tm1flow " TM1FLOW_VERSION);
  app.footer(
      "Exit codes: 0 everything succeeded; 1 something failed; 2 bad usage or a bad file, nothing changed.");
  app.require_subcommand(0, 1);

  exit_code result = bad_usage;
  std::string demo_directory = "tm1flow-demo";
  run_arguments run;
  plan_arguments plan;
  query_arguments query;
  serve_arguments serve;
  add_demo(app, demo_directory, result);
  add_run(app, run, result);
  add_plan(app, plan, result);
  add_query(app, query, result);
  auto& serve_command = *app.add_subcommand("serve", "Run the TM1 emulator on 127.0.0.1");
  add_serve_flags(serve_command, serve);
  serve_command.callback([&] { result = cli::serve(serve); });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& failure) {
    return app.exit(failure) == 0 ? succeeded : bad_usage;
  }
  if (app.get_subcommands().empty()) std::cerr << app.help();
  return result;
}

}  // namespace
}  // namespace tm1flow::cli

int main(int argc, char** argv) {
  using namespace tm1flow;
  try {
    os::prepare_process();
    return cli::dispatch(argc, argv);
  } catch (const std::exception&) {
    const error failure = current_error();
    cli::complain(failure.what());
    return cli::exit_code_for(failure);
  }
}
