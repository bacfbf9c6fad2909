#include <atomic>

#include "support/harness.hpp"

namespace tm1flow::test {

BOOST_FIXTURE_TEST_SUITE(scheduler_test, harness)

namespace {

std::string statuses(const report& done) {
  std::string letters;
  for (const slice_report& slice : done.slices) {
    letters += slice.status == run_status::skipped ? '-' : to_string(slice.status).front();
  }
  return letters;
}

const fault refusal = reply_with("400 Bad Request", R"({"error":{"code":"248","message":"No such luck"}})");

}  // namespace

BOOST_AUTO_TEST_CASE(slices_in_flight_reach_max_workers_and_never_exceed_it) {
  // A slice is in flight from its query to the deletion of its cellset.
  std::atomic<std::size_t> in_flight = 0;
  std::atomic<std::size_t> most = 0;
  server.on_request([&](const emulator::request& request) {
    if (holds(request, any_query)) most = std::max(most.load(), ++in_flight);
    if (holds(request, "DELETE /api/v1/Cellsets")) --in_flight;
    return fault();
  });
  for (const std::size_t workers : {1U, 5U, 8U}) {
    export_job job = monthly_export();
    if (workers != 8) job.max_workers = workers;
    server.hold_queries(true);
    auto running = start(job);
    wait_until([&] { return server.count().running_queries == workers; });
    server.hold_queries(false);
    BOOST_TEST(running.get().succeeded());
    BOOST_TEST(most == workers);
    BOOST_TEST(server.count().most_running_queries == workers);
  }
}

BOOST_AUTO_TEST_CASE(a_slot_refills_while_another_slice_is_stuck) {
  config.cleanup_timeout = 200ms;
  export_job job = monthly_export();
  job.max_workers = 2;
  inject("[2024-01]", {fault::kind::stall});
  auto running = start(job);
  wait_until([&] { return std::filesystem::exists(output() / "Sales_2024-12.csv"); });
  running.cancel();
  BOOST_TEST(statuses(running.get()) == "csssssssssss");
}

BOOST_AUTO_TEST_CASE(the_clients_cap_holds_across_jobs) {
  config.max_in_flight = 5;
  server.hold_queries(true);
  std::vector<pending<report>> jobs;
  for (const char* name : {"a", "b", "c"}) {
    export_job job = monthly_export();
    job.target_csv_output_dir /= name;
    jobs.push_back(start(job));
  }
  wait_until([&] { return server.count().running_queries == 5; });
  server.hold_queries(false);
  for (auto& job : jobs) BOOST_TEST(job.get().succeeded());
  BOOST_TEST(server.count().most_running_queries == 5U);
}

BOOST_AUTO_TEST_CASE(a_query_does_not_wait_for_its_turn_for_ever) {
  config.max_in_flight = 1;
  config.timeout = 1s;
  server.hold_queries(true);
  auto first = start_query(one_cell);
  wait_until([&] { return server.count().running_queries == 1; });
  BOOST_TEST(is_error(error_of([&] { query(one_cell); }), errc::timeout, "max_in_flight"));
  server.hold_queries(false);
  // Work that the server shows to be running has outlasted `timeout`.
  BOOST_TEST(first.get().has_value());
}

BOOST_AUTO_TEST_CASE(a_failed_slice_is_reported_and_does_not_stop_the_others) {
  inject("[2024-03]", refusal, 100);
  const report done = run(monthly_export());
  BOOST_TEST(statuses(done) == "ssfsssssssss");
  BOOST_TEST(done.status() == run_status::failed);
  const slice_report& failed = done.slices[2];
  BOOST_TEST(failed.parameters.at(0).second == "2024-03");
  BOOST_TEST(failed.attempts == 1U);
  BOOST_TEST(failed.cells_written == 0U);
  BOOST_TEST(failed.error->http_status() == 400);
  BOOST_TEST(failed.error->server_text() == "No such luck");
  BOOST_TEST(!mentions(list_files(output()), "2024-03"));
}

BOOST_AUTO_TEST_CASE(fail_fast_starts_nothing_after_a_failure) {
  export_job job = monthly_export();
  job.max_workers = 1;
  job.fail_fast = true;
  inject("[2024-03]", refusal);
  BOOST_TEST(statuses(run(job)) == "ssf---------");
}

BOOST_AUTO_TEST_CASE(a_slice_past_its_timeout_is_stopped_on_the_server) {
  export_job job = monthly_export();
  job.max_workers = 12;
  job.slice_timeout = 1s;
  server.hold_queries(true);
  const report done = run(job);
  BOOST_TEST(statuses(done) == "ffffffffffff");
  BOOST_TEST(is_error(*done.slices[0].error, errc::timeout, "slice_timeout of 1 s"));
  BOOST_TEST(server.count().cancelled_queries == 12U);
  BOOST_TEST(server_is_clean());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
