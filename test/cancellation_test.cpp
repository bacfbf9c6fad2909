
#include "support/harness.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(cancellation_test)

namespace {

const std::string large_query =
    "SELECT [Measure].Members * [Version].Members * [Period].Members ON 0, [Region].Members * "
    "[Product].Members ON 1 FROM [Sales]";

void check_files_match(const report& done, const std::filesystem::path& folder) {
  std::string expected;
  for (const slice_report& slice : done.slices) {
    if (slice.status == run_status::succeeded) expected += slice.file.filename().string() + '\n';
  }
  BOOST_TEST(list_files(folder) == expected);
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_cancelled_job_stops_its_queries_and_leaves_nothing) {
  for (const bool honour_wait : {true, false}) {
    emulator::options options;
    options.honour_wait = honour_wait;
    harness h(options);
    h.server.hold_queries(true);
    auto job = h.start(h.monthly_export());
    wait_until([&] { return h.server.count().running_queries == 8; });
    job.cancel();

    const report done = job.get();
    BOOST_TEST(done.status() == run_status::cancelled);
    BOOST_TEST(std::ranges::count(done.slices, run_status::cancelled, &slice_report::status) == 12);
    BOOST_TEST(h.server.count().queries == 8U);
    BOOST_TEST(h.server.count().cancelled_queries == 8U);
    BOOST_TEST(h.server_is_clean());
    BOOST_TEST(list_files(h.output()).empty());
    h.server.hold_queries(false);
    BOOST_TEST(h.query(one_cell).starts_with("Version,"));
  }
}

BOOST_AUTO_TEST_CASE(a_job_cancelled_in_mid_reply_leaves_no_cellset_and_no_part_of_a_file) {
  harness h;
  export_job job = h.monthly_export();
  job.param_set_mdx_list.clear();
  job.data_mdx_template = large_query;
  h.inject(any_query, {fault::kind::stall_body, 1 << 20});
  auto running = h.start(job);
  wait_until([&] { return !list_files(h.output()).empty(); });
  BOOST_TEST(list_files(h.output()).ends_with(".part\n"));
  running.cancel();
  BOOST_TEST(running.get().status() == run_status::cancelled);
  BOOST_TEST(h.server_is_clean());
  BOOST_TEST(list_files(h.output()).empty());
}

BOOST_AUTO_TEST_CASE(cancelling_at_any_request_leaves_nothing) {
  for (const bool honour_wait : {true, false}) {
    emulator::options options;
    options.honour_wait = honour_wait;
    options.keep_async_results = true;
    harness h(options);
    export_job job = h.monthly_export();
    job.skip_zeros = true;
    job.max_workers = 3;
    for (std::size_t moment = 1; moment <= 24; ++moment) {
      BOOST_TEST_INFO_SCOPE("request " << moment);
      std::filesystem::remove_all(h.output());
      std::promise<std::function<void()>> cancel;
      std::size_t requests = 0;
      h.server.on_request([&](const emulator::request&) {
        if (++requests == moment) cancel.get_future().get()();
        return fault();
      });
      auto running = h.start(job);
      cancel.set_value(running.cancel);
      try {
        check_files_match(running.get(), h.output());
      } catch (const error& failure) {
        BOOST_TEST(failure.code() == errc::cancelled);
      }
      h.server.on_request({});
      BOOST_TEST(h.server_is_clean());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_cancelled_query_is_stopped_on_the_server) {
  harness h;
  h.server.hold_queries(true);
  auto query = h.start_query(one_cell);
  wait_until([&] { return h.server.count().running_queries == 1; });
  query.cancel();
  BOOST_TEST(error_of([&] { query.get(); }).code() == errc::cancelled);
  BOOST_TEST(h.server.count().cancelled_queries == 1U);
  BOOST_TEST(h.server_is_clean());
}

BOOST_AUTO_TEST_CASE(a_cancelled_stream_stays_failed) {
  harness h;
  h.inject(any_query, {fault::kind::stall_body, 1 << 20});
  auto cells = h.start_query(large_query).get();
  const auto read_cancelling = [&] {
    for (bool more = true; more;) {
      auto next = h.start_next(*cells);
      next.cancel();
      more = next.get().has_value();
    }
  };
  BOOST_TEST(error_of(read_cancelling).code() == errc::cancelled);
  BOOST_TEST(error_of([&] { h.start_next(*cells).get(); }).code() == errc::cancelled);
  BOOST_TEST(h.server_is_clean());
}

BOOST_AUTO_TEST_CASE(a_dropped_stream_frees_its_cellset_and_its_place) {
  harness h;
  h.config.max_in_flight = 1;
  auto cells = h.start_query(large_query).get();
  BOOST_TEST(h.server.count().cellsets == 1U);
  cells.reset();
  h.query(one_cell);
  BOOST_TEST(h.server_is_clean());
}

BOOST_AUTO_TEST_CASE(an_idle_stream_does_not_hold_up_close_and_never_looks_complete) {
  harness h;
  auto cells = h.start_query(large_query).get();
  h.close();
  BOOST_TEST(h.server.count().logged_in_sessions == 0U);
  BOOST_TEST(h.start_next(*cells).get().has_value());
  BOOST_TEST(error_of([&] { h.start_next(*cells).get(); }).code() == errc::closed);
}

BOOST_AUTO_TEST_CASE(destroying_the_client_or_cancelling_close_cancels_calls_and_logs_out) {
  for (const bool destroy : {true, false}) {
    harness h;
    h.server.hold_queries(true);
    auto job = h.start(h.monthly_export());
    wait_until([&] { return h.server.count().running_queries == 8; });
    destroy ? h.destroy_client() : h.start_close().cancel();
    BOOST_TEST(job.get().status() == run_status::cancelled);
    wait_until([&] { return h.server.count().logged_in_sessions == 0; });
    BOOST_TEST(h.server.count().cancelled_queries == 8U);
  }
}

BOOST_AUTO_TEST_CASE(a_dead_server_cannot_hold_up_cancellation_or_close) {
  harness h;
  h.config.cleanup_timeout = 100ms;
  h.send(get_version);
  h.inject("/api/v1/", {fault::kind::stall}, 100);
  auto query = h.start_query(one_cell);
  wait_until([&] { return h.server.count().requests == 3; });
  query.cancel();
  const error failure = error_of([&] { query.get(); });
  BOOST_TEST(failure.code() == errc::cancelled);
  BOOST_TEST(failure.may_have_taken_effect());
  h.close();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
