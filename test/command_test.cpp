#include <csignal>
#include <thread>

#include <boost/json/parse.hpp>
#include <spawn.h>
#include <sys/wait.h>

#include "support/model.hpp"

namespace tm1flow::test {
namespace json = boost::json;
namespace {

const std::string monthly_job = R"(job: export
instance: prod
param_set_mdx_list: ["{[Period].[2024].Children}"]
data_mdx_template: SELECT [Region].Members * [Product].Members ON 0 FROM [Sales] WHERE ([Period].[$Period])
target_csv_output_dir: ../out
)";

/// Runs the command through a shell, in the harness's folder.
struct command_harness : harness {
  command_harness() { configure(); }

  void configure(const std::string& keys = "password=apple\n") const {
    folder.write("config.ini", "[prod]\nbase_url=" + server.base_url() + "\nuser=admin\n" + keys);
  }

  pid_t launch(const std::string& arguments, const std::string& before = {}) const {
    std::string script = "cd '" + folder.path.string() + "' && " + before +
                         " exec '" TM1FLOW_COMMAND "' >stdout 2>stderr " + arguments;
    std::string shell = "/bin/sh";
    std::string flag = "-c";
    std::array<char*, 4> argv{shell.data(), flag.data(), script.data(), nullptr};
    pid_t child = 0;
    BOOST_REQUIRE_EQUAL(posix_spawn(&child, shell.c_str(), nullptr, nullptr, argv.data(), environ), 0);
    return child;
  }

  static int exit_code_of(pid_t child) {
    int status = 0;
    BOOST_REQUIRE_EQUAL(waitpid(child, &status, 0), child);
    BOOST_REQUIRE(WIFEXITED(status));
    return WEXITSTATUS(status);
  }

  int command(const std::string& arguments) const { return exit_code_of(launch(arguments)); }

  pid_t launch_job(const std::string& job, const std::string& before = {}) const {
    folder.write("jobs/job.yaml", job);
    return launch("run jobs/job.yaml --report report.json", before);
  }
  int run_job(const std::string& job) const { return exit_code_of(launch_job(job)); }

  std::string printed() const { return read_file(folder / "stdout"); }
  std::string complaints() const { return read_file(folder / "stderr"); }
  json::value reported(std::string_view pointer) const {
    return json::parse(read_file(folder / "report.json")).at_pointer(pointer);
  }
  std::string reported_text(std::string_view pointer) const {
    return std::string(reported(pointer).as_string());
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(command_test, command_harness)

BOOST_AUTO_TEST_CASE(a_job_runs_beside_its_file_reports_and_logs_out) {
  BOOST_TEST(run_job(monthly_job) == 0);
  BOOST_TEST(complaints().empty());
  BOOST_TEST(mentions(printed(), "12 of 12 slices succeeded"));
  const auto rows = parse_csv(read_file(output() / "Sales_2024-12.csv"));
  double sum = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) sum += std::strtod(rows[i].back().c_str(), nullptr);

  BOOST_TEST(reported_text("/status") == "succeeded");
  BOOST_TEST(reported_text("/slices/11/parameters/Period") == "2024-12");
  BOOST_TEST(reported_text("/slices/11/started").size() == std::string("2024-01-31T12:00:00.000Z").size());
  BOOST_TEST(reported("/slices/11/cells_written").to_number<std::size_t>() == rows.size() - 1);
  BOOST_TEST(reported("/slices/11/sum_written").to_number<double>() == sum,
             boost::test_tools::tolerance(1e-12));
  BOOST_TEST(reported("/slices/11/error").is_null());
  BOOST_TEST(server.count().logged_in_sessions == 0U);
}

BOOST_AUTO_TEST_CASE(a_failed_slice_shows_in_the_messages_the_report_and_the_exit_code) {
  inject("[2024-02]", reply_with("400 Bad Request", R"({"error":{"message":"No \u001b[2J luck"}})"));
  BOOST_TEST(run_job(monthly_job) == 1);
  BOOST_TEST(mentions(complaints(), "Period='2024-02' failed: HTTP 400"));
  BOOST_TEST(!mentions(complaints(), "\x1b"));
  BOOST_TEST(reported_text("/status") == "failed");
  BOOST_TEST(reported_text("/slices/1/error/code") == "server");
  BOOST_TEST(reported_text("/slices/2/status") == "succeeded");
}

BOOST_AUTO_TEST_CASE(a_bad_job_file_exits_with_2_and_replaces_the_last_report) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {monthly_job + "max_worker: 3\n",
       "jobs/job.yaml: max_worker: unknown key; did you mean 'max_workers'?"},
      {monthly_job + "instance: dev\n", "line 6: the key 'instance' is there twice"},
      {monthly_job + "target_csv_file_name: $Month.csv\n", "unknown placeholder $Month"},
      {monthly_job + "spill_directory: \"C:\\work\"\n", "single quotes"},
      {monthly_job + "---\njob: export\n", "a second document"},
      {"job: export\nparam_set_mdx_list:\n  - {[Period].[2024].Children}\n", "in quotes"},
      {"job: export\naliases: &a [*a]\n", "nests more than 32 deep"},
      {"job:\u00a0export\ninstance: prod\n", "no-break space"},
      {"job: export\rinstance: a\rinstance: b\r", "line 3: the key 'instance' is there twice"},
      {"job: export\ndata_mdx: >\n  " + one_cell + " -- plan only\n  WHERE [Version].[Plan]\n",
       "line 3: YAML joins the next line"},
      {"job: load\n", "job: must be export, import or copy"},
      {"", "job: export"}};
  for (const auto& one : cases) {
    folder.write("report.json", R"({"status":"succeeded"})");
    BOOST_TEST(run_job(one.first) == 2);
    BOOST_TEST(mentions(complaints(), one.second));
    BOOST_TEST(reported_text("/status") == "failed");
  }
  BOOST_TEST(server.count().connections == 0U);
}

BOOST_AUTO_TEST_CASE(mdx_comments_that_keep_to_their_line_are_fine) {
  BOOST_TEST(run_job("job: export\ndata_mdx: |\n  " + one_cell +
                     " --\n  -- WHERE [Version].[Actual]\n  WHERE [Version].[Plan]\n") == 0);
  BOOST_TEST(mentions(read_file(folder / "jobs/dataframe_to_csv/Sales.csv"), "\nPlan,"));
}

BOOST_AUTO_TEST_CASE(bad_usage_exits_with_2) {
  folder.write("job.yaml", monthly_job);
  for (const char* arguments :
       {"", "frobnicate", "run", "run missing.yaml", "run job.yaml --config missing.ini",
        "run job.yaml --report job.yaml/report.json", "query x --delimiter ab", "serve --port 70000",
        "serve --port 0 --tm1-version 10", "serve --port 0 --fault explode", "serve --port 0 --fault stall:0",
        "serve --port 0 --cores 0", "serve --port 0 --user x", "serve --port 0 --round-trip -1"}) {
    BOOST_TEST(command(arguments) == 2, arguments);
    BOOST_TEST(!complaints().empty());
  }
  BOOST_TEST(server.count().connections == 0U);
  BOOST_TEST(command("--help") == 0);
}

BOOST_AUTO_TEST_CASE(a_wrong_password_exits_with_1_after_one_attempt) {
  configure("password=hunter2\n");
  BOOST_TEST(run_job(monthly_job) == 1);
  BOOST_TEST(reported_text("/error/code") == "authentication");
  BOOST_TEST(!mentions(complaints() + printed() + read_file(folder / "report.json"), "hunter2"));
  BOOST_TEST(server.count().failed_logins == 1U);
}

BOOST_AUTO_TEST_CASE(a_login_that_is_never_answered_still_gives_a_report) {
  configure("password=apple\nlogin_timeout=0.2\n");
  inject("Authorization", {fault::kind::stall});
  BOOST_TEST(run_job(monthly_job) == 1);
  BOOST_TEST(reported_text("/error/code") == "login");
}

BOOST_AUTO_TEST_CASE(a_signal_starts_nothing_new_stops_the_queries_and_logs_out) {
  server.hold_queries(true);
  std::size_t started = 0;
  for (const int signal : {SIGINT, SIGTERM}) {
    const pid_t child = launch_job(monthly_job);
    wait_until([&] { return server.count().running_queries == 8; });
    BOOST_TEST(reported_text("/status") == "unknown");
    kill(child, signal);
    BOOST_TEST(exit_code_of(child) == 1);
    started += 8;
    BOOST_TEST(server.count().queries == started);
    BOOST_TEST(server.count().cancelled_queries == started);
    BOOST_TEST(server.count().logged_in_sessions == 0U);
    BOOST_TEST(reported_text("/status") == "cancelled");
    BOOST_TEST(list_files(output()).empty());
  }
}

BOOST_AUTO_TEST_CASE(a_disk_that_takes_no_more_leaves_no_part_of_a_file) {
  folder.write("out/Sales_2024-01.csv", "yesterday");
  BOOST_TEST(exit_code_of(launch_job(monthly_job, "ulimit -f 16 &&")) == 1);
  BOOST_TEST(mentions(complaints(), "Sales_2024-01.csv: File too large"));
  BOOST_TEST(list_files(output()) == "Sales_2024-01.csv\n");
  BOOST_TEST(read_file(output() / "Sales_2024-01.csv") == "yesterday");

  BOOST_TEST(command("query '" + one_cell + "' >/dev/full") == 1);
  BOOST_TEST(mentions(complaints(), "No space left on device"));
  BOOST_TEST(server.count().logged_in_sessions == 0U);
}

BOOST_AUTO_TEST_CASE(query_prints_csv) {
  add_plan_cube(*this);
  BOOST_TEST(command("query --alias Area=Label 'SELECT [Area].[Area].Members ON 0 FROM [Plan]' --skip-zeros "
                     "--skip-consolidated-cells --decimal , --delimiter tab") == 0);
  BOOST_TEST(
      printed() ==
      "Area\tMonth\tItem\tValue\nNorth\tJan\tAmount\t10,5\nR20\tJan\tAmount\t20\nR30\tJan\tAmount\t-30\n");

  const std::string misspelt = "query 'SELECT {[Area].[R99]} ON 0 FROM [Plan]'";
  BOOST_TEST(command(misspelt) == 1);
  BOOST_TEST(printed().empty());
  BOOST_TEST(command(misspelt + " --no-check-names") == 0);
}

BOOST_AUTO_TEST_CASE(serve_answers_over_tls_until_it_is_stopped) {
  folder.write("stdout", "");
  const pid_t child = launch("serve --port 0 --tls --empty");
  wait_until([&] { return printed().ends_with(".pem\n"); });
  const std::string announcement = printed();
  const std::size_t url = announcement.find("https://127.0.0.1:");
  config.base_url = announcement.substr(url, announcement.find(' ', url) - url);
  config.ca_file = folder / "tm1flow-emulator.pem";
  BOOST_TEST(!mentions(send({"GET", "Cubes?$select=Name"}).body, "Sales"));
  close();
  kill(child, SIGTERM);
  BOOST_TEST(exit_code_of(child) == 0);
}

BOOST_AUTO_TEST_CASE(an_import_is_planned_and_run_and_a_bad_row_shows_in_the_exit_code) {
  const std::string job = R"(job: import
target_cube_name: Sales
source_directory: in
param_set_mdx_list: ["{[Region].[US], [Region].[EU]}"]
clear_param_templates: ["{[Version].[Forecast]}", "{[Region].[$Region]}"]
)";
  const std::string header = "Version,Period,Region,Product,Measure,Value\n";
  folder.write("jobs/in/US.csv", header + "Forecast,2025-01,West,Lock 100,Units,5\n");
  folder.write("jobs/in/EU.csv", header + "Forecast,2025-01,Italy,Lock 100,Units,7\n");
  folder.write("jobs/job.yaml", job);
  BOOST_TEST(command("plan jobs/job.yaml") == 0);
  BOOST_TEST(mentions(printed(),
                      "2 slices in 2 commit groups.\nSlice 1: Region='US'\n  reads   jobs/in/US.csv\n  "
                      "clears  Version 'Forecast'; Region 'US-NE',"));
  BOOST_TEST(command("plan jobs/job.yaml --json") == 0);
  BOOST_TEST(json::parse(printed()).at_pointer("/slices/1/clear/1/leaves") == 4);
  BOOST_TEST(server.count().processes == 0U);

  BOOST_TEST(run_job(job) == 1);
  BOOST_TEST(mentions(complaints(), "Region='EU' failed: jobs/in/EU.csv, line 2, column 'Region'"));
  BOOST_TEST(reported("/slices/0/sum_written") == 5);
  BOOST_TEST(run_job(job + "check_missing_elements: true\n") == 0);
  BOOST_TEST(mentions(printed(), "Rejected 1 row: .tm1flow/rejects/Sales-"));
  BOOST_TEST(mentions(read_file(folder / reported_text("/rejects_file")), "Italy,Lock 100,Units,7,"));
}

BOOST_AUTO_TEST_CASE(a_copy_writes_to_its_target_instance) {
  harness other;
  configure("password=apple\n[test]\nbase_url=" + other.server.base_url() + "\nuser=admin\npassword=apple\n");
  const std::string mdx =
      "SELECT {[Measure].[Units]} ON 0 FROM [Sales] WHERE ([Period].[2024-01], [Region].[DE], "
      "[Product].[Lock 100])";
  BOOST_TEST(run_job("job: copy\ninstance: prod\ntarget_instance: test\nvalue_function: {multiply: 0, add: "
                     "42}\ndata_mdx: " +
                     mdx) == 0);
  BOOST_TEST(other.query(mdx).ends_with(",42\n"));
  BOOST_TEST(!query(mdx).ends_with(",42\n"));
  other.close();
  BOOST_TEST(other.server.count().logged_in_sessions == 0U);
}

BOOST_AUTO_TEST_CASE(the_demo_runs_each_kind_of_job_and_spares_other_peoples_files) {
  for (int time = 0; time < 2; ++time) BOOST_TEST(command("demo") == 0);
  BOOST_TEST(mentions(printed(), "12 of 12 slices succeeded"));
  BOOST_TEST(parse_csv(read_file(folder / "tm1flow-demo/exports/Sales_2024-12.csv"), ';').size() > 100U);
  BOOST_TEST(mentions(printed(), "3 of 3 slices succeeded. Wrote 13 cells to 'Sales'"));
  BOOST_TEST(mentions(printed(), "cells to 'Sales Archive'"));

  BOOST_TEST(command("demo --directory .") == 2);
  BOOST_TEST(read_file(folder / "config.ini").starts_with("[prod]"));
}

BOOST_AUTO_TEST_CASE(serve_takes_its_version_users_and_faults_from_flags) {
  folder.write("served", "");
  const pid_t child = launch(
      "serve --port 0 --tm1-version 12 --user clerk:a:b --fault bad-gateway:1:ExecuteMDX --cores 2 "
      "--no-honour-wait >served");
  std::string line;
  while (!mentions(line = read_file(folder / "served"), "Ctrl-C")) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const std::size_t start = line.find("http");
  folder.write("config.ini", "[prod]\nuser=clerk\npassword=a:b\nremote_disconnect_max_retries=0\nbase_url=" +
                                 line.substr(start, line.find(' ', start) - start));
  BOOST_TEST(command("query 'SELECT FROM Sales'") == 1);
  BOOST_TEST(mentions(complaints(), "502"));
  kill(child, SIGTERM);
  BOOST_TEST(exit_code_of(child) == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
