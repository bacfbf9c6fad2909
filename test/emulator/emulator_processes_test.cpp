#include <thread>

#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_processes_test)

namespace {

constexpr const char* add_five = "CellIncrementN(5, 'C', 'Oslo', 'Jan', 'Amount');";
constexpr const char* execute = "Processes('p')/tm1.ExecuteWithReturn";

/// Starts the process `p`, and gives the address of its result.
std::string start(test_client& client) {
  return client.send("POST", execute, "", "Prefer: respond-async\r\n").header("Location");
}

reply result_of(test_client& client, const std::string& location) {
  reply outer;
  wait_until([&] { return (outer = client.get(location)).status != 202; });
  return parse_reply(outer.body);
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(each_status_commits_or_rolls_back, small_model) {
  struct ending {
    const char* code;
    const char* status;
    bool commits;
    bool logs;
  };
  const ending cases[] = {{"ProcessBreak; ProcessError;", "CompletedSuccessfully", true, false},
                          {"CellPutN(1, 'C', 'All', 'Jan', 'Amount');", "HasMinorErrors", true, true},
                          {"CellPutS('a', 'C', 'Oslo', 'Jan', 'Amount');", "HasMinorErrors", true, true},
                          {"ItemReject('no'); ProcessError;", "CompletedWithMessages", true, true},
                          {"ProcessQuit; ProcessError;", "QuitCalled", true, false},
                          {"ProcessError;", "Aborted", false, true},
                          {"CellPutN(1, 'Missing', 'a', 'b');", "Aborted", false, true},
                          {"x = 1 / 0;", "Aborted", false, true},
                          {"CubeClearData('C'); ProcessRollback;", "RollbackCalled", false, false}};
  int expected = 1;
  for (const ending& one : cases) {
    BOOST_TEST(client.run(add_five + std::string(one.code)) == one.status, one.code);
    BOOST_TEST(client.values(amounts) == std::to_string(expected += one.commits ? 5 : 0) + " 2 4", one.code);
    BOOST_TEST(client.last_log.empty() != one.logs, one.code);
  }
}

BOOST_FIXTURE_TEST_CASE(a_process_reads_its_own_writes, small_model) {
  client.run(add_five +
             std::string("CellPutN(CellGetN('C', 'North', 'Jan', 'Amount'), 'C', 'Rome', 'Jan', 'Amount');") +
             add_five);
  BOOST_TEST(client.values(amounts) == "11 2 8");
  client.run(add_five + std::string("CubeClearData('C');") + add_five);
  BOOST_TEST(client.values(amounts) == "5 null null");
}

BOOST_FIXTURE_TEST_CASE(a_stored_process_takes_typed_parameters, small_model) {
  client.create(
      "Processes",
      process(
          "p", "CellPutN(pAmount, 'C', 'Oslo', 'Jan', 'Amount'); If(pNote @<> ''); ItemReject(pNote); EndIf;",
          R"("Parameters":[{"Name":"pAmount","Value":7,"Type":"Numeric"},{"Name":"pNote","Value":"","Type":"String"}],
         "DataSource":{"Type":"ASCII","dataSourceNameForServer":"x.blb"})"));
  client.upload("x", "");
  const auto with = [&](const std::string& arguments) {
    return client.post(execute, R"({"Parameters":[)" + arguments + "]}");
  };
  BOOST_TEST(json_list(client.get("Processes('P')/Parameters"), "/value", "/Type") == "Numeric String");
  BOOST_TEST(json_at(client.get("Processes('p')?$select=*"), "/DataSource") == R"({"Type":"ASCII"})");
  BOOST_TEST(json_at(client.get("Processes('p')?$select=*,DataSource/dataSourceNameForServer"),
                     "/DataSource/dataSourceNameForServer") == "x.blb");
  BOOST_TEST(outcome(with(R"({"Name":"pAmount","Value":"8"})")) == "400 Parameter 'pAmount' takes a number.");
  BOOST_TEST(outcome(with(R"({"Name":"other","Value":8})")) == "400 Process 'p' has no parameter 'other'.");
  BOOST_TEST(client.post(execute + std::string("?$expand=Nothing"), "").status == 400U);
  BOOST_TEST(client.values(amounts) == "1 2 4");

  BOOST_TEST(!contains(with(R"({"Name":"p note","Value":2026})").body, "ErrorLogFile"));
  BOOST_TEST(client.values(amounts) == "7 2 4");
  const std::string logs = "Processes('p')/ErrorLogs";
  BOOST_TEST(client.get(logs + "('" + json_at(client.get(logs), "/value/0/Timestamp") + "')/Content")
                 .body.ends_with(": 2026\r\n"));

  BOOST_TEST(
      client.post("Processes('p')/tm1.Execute", R"({"Parameters":[{"Name":"pNote","Value":"hidden"}]})")
          .status == 204U);
  BOOST_TEST(client.send("PATCH", "Processes('p')", R"({"EpilogProcedure":"broken"})").status == 204U);
  BOOST_TEST(json_at(client.post("Processes('p')/tm1.Compile", ""), "/value/0/Procedure") == "Epilog");
  BOOST_TEST(client.post("Processes('p')/tm1.Execute", "").status == 400U);
  BOOST_TEST(client.send("DELETE", "Processes('p')").status == 204U);
  BOOST_TEST(outcome(with("")) == "404 'p' can not be found in collection of type 'Process'.");
}

BOOST_AUTO_TEST_CASE(processes_run_side_by_side_unseen_and_the_last_commit_wins) {
  small_model m(options_with([](options& o) { o.threads = 2; }));
  m.client.create("Processes",
                  process("p", add_five + std::string("While(FileExists('go.blb') = 0); Sleep(1); End;")));
  const std::array locations{start(m.client), start(m.client)};
  m.client.create("Cubes('C')/tm1.UpdateCells",
                  updates({update({"Region:Rome", "Month:Jan", "M:Amount"}, "40")}));
  BOOST_TEST(m.client.values(amounts) == "1 2 40");
  m.client.upload("go", "");
  for (const std::string& location : locations) {
    BOOST_TEST(json_at(result_of(m.client, location), "/ProcessExecuteStatusCode") ==
               "CompletedSuccessfully");
  }
  BOOST_TEST(m.client.values(amounts) == "6 2 40");
  BOOST_TEST(m.tm1.count().most_running_processes == 2U);
}

BOOST_AUTO_TEST_CASE(a_thread_can_be_listed_and_cancelled) {
  small_model m(options_with([](options& o) { o.threads = 2; }));
  m.client.create("Processes", process("p", add_five + std::string("While(1); End;")));
  m.client.send("GET", "ActiveSession", "", "TM1-SessionContext: nightly\r\n");
  const std::string first = start(m.client);
  const std::string second = start(m.client);
  const reply threads = m.client.get("ActiveSession/Threads");
  BOOST_TEST(json_list(threads, "/value", "/ObjectName") == "p p ");
  BOOST_TEST(json_at(threads, "/value/2/Function") == "GET /api/v1/ActiveSession/Threads");
  BOOST_TEST(json_list(m.client.get("Sessions"), "/value", "/Context") == "nightly");
  BOOST_TEST(m.client.get("Jobs").status == 404U);

  BOOST_TEST(
      m.client.post("Threads(" + json_at(threads, "/value/0/ID") + ")/tm1.CancelOperation", "").status ==
      204U);
  const reply cancelled = result_of(m.client, first);
  BOOST_TEST(outcome(cancelled) == "500 TM1UserException: Cancel");
  BOOST_TEST(json_at(cancelled, "/error/code") == "174");
  BOOST_TEST(m.client.get(second).status == 202U);
  m.client.send("DELETE", second);
  wait_until([&] { return m.tm1.count().cancelled_processes == 2; });
  BOOST_TEST(m.client.values(amounts) == "1 2 4");
}

BOOST_AUTO_TEST_CASE(a_job_can_wait_for_a_lock_and_take_time_to_stop) {
  small_model m(options_with([](options& o) {
    o.version = product_version::v12;
    o.cancel_time = std::chrono::hours(1);
  }));
  m.client.create("Processes", process("p", add_five));
  m.tm1.lock_process("P", true);
  start(m.client);
  start(m.client);
  m.client.post("Jobs('" + json_at(m.client.get("Jobs"), "/value/0/ID") + "')/tm1.Cancel", "");
  BOOST_TEST(json_list(m.client.get("Jobs"), "/value", "/State") == "Canceling Waiting Running");
  BOOST_TEST(m.client.get("Threads").status == 404U);
  m.tm1.lock_process("p", false);
  wait_until([&] { return m.tm1.count().running_processes == 1; });
  BOOST_TEST(m.client.values(amounts) == "6 2 4");
  BOOST_TEST(json_at(m.client.get("ErrorLogFiles/$count"), "") == "1");
}

BOOST_FIXTURE_TEST_CASE(a_process_outlives_its_connection_and_its_session, small_model) {
  client.create("Processes", process("p", add_five));
  tm1.lock_process("p", true);
  test_connection(tm1).write(request_text("POST", execute, client.cookie + json_type));
  wait_until([&] { return tm1.count().running_processes == 1; });
  tm1.expire_sessions();
  tm1.lock_process("p", false);
  wait_until([&] { return tm1.count().running_processes == 0; });
  BOOST_TEST(test_client(tm1).values(amounts) == "6 2 4");
}

BOOST_FIXTURE_TEST_CASE(a_chore_commits_once_or_after_each_task, small_model) {
  client.create("Processes", process("p", add_five + std::string("If(pFail = 1); ProcessError; EndIf;"),
                                     R"("Parameters":[{"Name":"pFail","Value":0}])"));
  const std::string task = R"json({"Process@odata.bind":"Processes('p')")json";
  client.create("Chores",
                R"({"Name":"c","ExecutionMode":"SingleCommit","Tasks":[)" + task + "}," + task + "}]}");
  BOOST_TEST(client.post("Chores('c')/tm1.Execute", "").status == 204U);
  BOOST_TEST(client.values(amounts) == "11 2 4");

  client.create("Chores('c')/Tasks", task + R"(,"Parameters":[{"Name":"pFail","Value":1}]})");
  BOOST_TEST(json_list(client.get("Chores('c')?$expand=Tasks($expand=Process($select=Name))"), "/Tasks",
                       "/Process/Name") == "p p p");
  BOOST_TEST(client.post("Chores('c')/tm1.Execute", "").status == 400U);
  BOOST_TEST(client.values(amounts) == "11 2 4");
  client.send("PATCH", "Chores('c')", R"({"ExecutionMode":"MultipleCommit"})");
  BOOST_TEST(client.post("Chores('c')/tm1.Execute", "").status == 400U);
  BOOST_TEST(client.values(amounts) == "21 2 4");
}

BOOST_AUTO_TEST_CASE(each_kind_of_work_waits_for_its_own_rate) {
  using rate = server_model::time server_model::*;
  const std::string source =
      R"(, "DataSource":{"Type":"ASCII","dataSourceNameForServer":"x.blb"},"DataProcedure":)" +
      json_text(add_five);
  const std::string unbound = R"({"Process":{"PrologProcedure":)";
  const std::tuple<rate, std::string, std::string> cases[] = {
      {&server_model::cell_read, "ExecuteMDX", mdx_body(amounts)},
      {&server_model::cell_write_by_update, "Cubes('G')/tm1.UpdateCells",
       updates({update({"A:a", "B:b"}, "1")})},
      {&server_model::statement, "ExecuteProcess", unbound + json_text("x = 1;") + "}}"},
      {&server_model::cell_write_by_statement, "ExecuteProcess", unbound + json_text(add_five) + "}}"},
      {&server_model::cell_write_by_file, "ExecuteProcess", unbound + "\"\"" + source + "}}"},
      {&server_model::cell_read_by_process, "ExecuteProcess",
       unbound +
           json_text("ViewCreateByMDX('C', 'v', '" + std::string(amounts) + "', 1); ViewZeroOut('C', 'v');") +
           "}}"}};
  for (const auto& [slow, path, body] : cases) {
    // The model is built by updates, so that rate has to be bearable for a few cells and not for many.
    const bool by_update = slow == &server_model::cell_write_by_update;
    server_model model;
    model.*slow = by_update ? server_model::time(std::chrono::milliseconds(5)) : std::chrono::hours(1);
    small_model m(options_with([&](options& o) { o.model = model; }));
    m.tm1.add_dimension("A", {"a"});
    m.tm1.add_dimension("B", {"b"});
    m.tm1.add_cube("G", {"A", "B"});
    m.client.upload("x", "record");
    const std::string sent = by_update ? updates(std::vector(20000, update({"A:a", "B:b"}, "1"))) : body;
    const std::string location =
        m.client.send("POST", path, sent, "Prefer: respond-async\r\n").header("Location");
    BOOST_TEST(m.client.get(location).status == 202U, body);
    m.client.send("DELETE", location);
    BOOST_TEST(m.tm1.count().cellsets == 0U);
    if (slow != &server_model::cell_read) {
      BOOST_TEST(m.client.values(amounts) + m.client.values("SELECT FROM G") == "1 2 4null");
    }
  }
}

BOOST_AUTO_TEST_CASE(work_past_the_cores_shares_them_and_slows_down) {
  server_model model{.cores = 1, .slowdown = 1, .statement = std::chrono::milliseconds(20)};
  small_model m(options_with([&](options& o) { o.model = model; }));
  m.client.create("Processes", process("p", "x = 1;"));
  m.tm1.lock_process("p", true);
  const std::array locations{start(m.client), start(m.client), start(m.client)};
  const auto began = std::chrono::steady_clock::now();
  m.tm1.lock_process("p", false);
  for (const std::string& location : locations) BOOST_TEST(result_of(m.client, location).status == 201U);
  // Timers never fire early, so this holds on any machine: three times 20 ms on one core.
  BOOST_TEST((std::chrono::steady_clock::now() - began >= std::chrono::milliseconds(60)));
}

BOOST_AUTO_TEST_CASE(concurrent_edits_of_one_object_all_land) {
  small_model m(options_with([](options& o) { o.threads = 4; }));
  m.client.create("Processes", process("p", ""));
  m.client.create("Chores", R"({"Name":"c"})");
  const auto add_tasks = [&] {
    test_client own(m.tm1);
    for (int i = 0; i < 50; ++i) {
      own.create("Chores('c')/Tasks", R"json({"Process@odata.bind":"Processes('p')"})json");
    }
  };
  {
    const std::array editors{std::jthread(add_tasks), std::jthread(add_tasks), std::jthread(add_tasks)};
  }
  BOOST_TEST(m.client.get("Chores('c')/Tasks/$count").body == "150");
  BOOST_TEST(m.client.send("PATCH", "Processes('p')", R"({"Name":"q"})").status == 501U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
