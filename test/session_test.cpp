#include <atomic>

#include "support/model.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(session_test)

namespace {

emulator::options slow_server() {
  emulator::options options;
  options.round_trip = 20ms;
  return options;
}

std::vector<pending<rest_reply>> start_many(harness& h, std::size_t count) {
  std::vector<pending<rest_reply>> calls;
  calls.reserve(count);
  for (std::size_t i = 0; i < count; ++i) calls.push_back(h.start(get_version));
  return calls;
}

void send_many(harness& h, std::size_t count) {
  for (auto& call : start_many(h, count)) BOOST_REQUIRE_EQUAL(call.get().status, 200);
}

rest_request write_amount() {
  return {"POST", "Cubes('Plan')/tm1.Update",
          R"json({"Cells":[{"Tuple@odata.bind":["Dimensions('Area')/Hierarchies('Area')/Elements('R30')",
              "Dimensions('Month')/Hierarchies('Month')/Elements('Feb')",
              "Dimensions('Item')/Hierarchies('Item')/Elements('Amount')"]}],"Value":5})json"};
}

const std::string written_cell =
    "SELECT {[Area].[R30]} ON 0 FROM [Plan] WHERE ([Month].[Feb], [Item].[Amount])";

}  // namespace

BOOST_AUTO_TEST_CASE(a_thousand_requests_that_meet_one_expiry_cost_one_login_per_session) {
  for (const std::size_t sessions : {1U, 4U}) {
    harness h(slow_server());
    h.config.sessions = sessions;
    h.config.max_in_flight = 1000;
    send_many(h, 1000);
    BOOST_TEST(h.server.count().logins == sessions);

    h.server.expire_sessions();
    send_many(h, 1000);
    BOOST_TEST(h.server.count().logins == 2 * sessions);
    BOOST_TEST(h.server.count().most_running_logins == 1U);

    h.close();
    BOOST_TEST(h.server.count().logged_in_sessions == 0U);
  }
}

BOOST_AUTO_TEST_CASE(an_expiry_in_mid_job_costs_one_login_and_one_resend_for_each_refused_request) {
  harness h(slow_server());
  export_job job = h.monthly_export();
  job.max_workers = 16;
  std::atomic<std::size_t> queries = 0;
  h.server.on_request([&](const emulator::request& request) {
    if (holds(request, any_query) && queries++ == 0) h.server.expire_sessions();
    return fault();
  });
  BOOST_TEST(h.run(job).succeeded());
  BOOST_TEST(h.server.count().logins == 2U);
  BOOST_TEST(h.server.count().queries == 12U);
  BOOST_TEST(queries > 12U);
  BOOST_TEST(queries <= 24U);
}

BOOST_AUTO_TEST_CASE(a_late_401_keeps_the_new_cookie_and_causes_no_login) {
  harness h;
  h.send(get_version);
  // A poll is the one request that can be made to meet the expiry long after it happened.
  h.server.hold_queries(true);
  auto slow = h.start_query(one_cell);
  wait_until([&] { return h.server.count().running_queries == 1; });
  h.server.expire_sessions();
  h.send(get_version);
  BOOST_TEST(h.server.count().logins == 2U);

  wait_until([&] { return h.server.count().queries == 2; });
  h.server.hold_queries(false);
  BOOST_TEST(slow.get().has_value());
  h.send(get_version);
  BOOST_TEST(h.server.count().logins == 2U);
}

BOOST_AUTO_TEST_CASE(a_session_holds_one_value_for_each_cookie_name) {
  harness h;
  const std::array replies{
      reply_with("200 OK\r\nSet-Cookie: TM1SessionId=A; Path=/"),
      reply_with("401 Unauthorized\r\nSet-Cookie: TM1SessionId=anonymous; Path=/api/"),
      reply_with(
          "200 OK\r\nSet-Cookie: TM1SessionId=B; Path=/api/v1\r\nSet-Cookie: route=1\r\nSet-Cookie: old=x"),
      reply_with("200 OK\r\nSet-Cookie: route=2; Domain=gateway\r\nSet-Cookie: old=; Max-Age=0"),
      reply_with("200 OK")};
  lines heads;
  h.server.on_request([&](const emulator::request& request) {
    heads.emplace_back(request.head);
    return replies.at(heads.size() - 1);
  });
  h.send(get_version);
  h.send(get_version);
  h.server.on_request({});

  BOOST_REQUIRE_EQUAL(heads.size(), 5U);
  BOOST_TEST(mentions(heads[1], "\r\nCookie: TM1SessionId=A\r\n"));
  BOOST_TEST(!mentions(heads[2], "Cookie"));
  BOOST_TEST(mentions(heads[3], "\r\nCookie: TM1SessionId=B; old=x; route=1\r\n"));
  BOOST_TEST(mentions(heads[4], "\r\nCookie: TM1SessionId=B; route=2\r\n"));
  BOOST_TEST(!mentions(heads[4], "Authorization"));
}

BOOST_AUTO_TEST_CASE(three_hundred_slices_share_one_login) {
  emulator::options options;
  options.max_logins = 100;
  harness h(options);
  export_job job = h.monthly_export();
  job.param_set_mdx_list = {"Head([Period].Members, 20)", "Head([Product].Members, 5)", "[Version].Members"};
  job.data_mdx_template =
      one_cell + " WHERE ([Period].[$Period], [Product].[$Product], [Version].[$Version])";
  job.max_workers = 4;
  const report done = h.run(job);
  BOOST_TEST(done.succeeded());
  BOOST_TEST(done.slices.size() == 300U);
  BOOST_TEST(h.server.count().logins == 1U);
}

BOOST_AUTO_TEST_CASE(a_wrong_password_is_tried_once_and_fails_every_waiter) {
  harness h(slow_server());
  h.config.password = "c2VjcmV0";  // Valid base64, which must not be tried in decoded form.
  h.config.sessions = 4;
  auto calls = start_many(h, 16);
  calls.push_back(h.start(get_version));
  for (auto& call : calls) {
    const error failure = error_of([&] { call.get(); });
    BOOST_TEST(is_error(failure, errc::authentication, "rejected the user name or password of 'admin'"));
    BOOST_TEST(failure.http_status() == 401);
    BOOST_TEST(!mentions(failure.what(), h.config.password));
  }
  BOOST_TEST(error_of([&] { h.send(get_version); }).code() == errc::authentication);
  BOOST_TEST(h.server.count().failed_logins == 1U);
  BOOST_TEST(h.server.count().requests == 1U);
}

BOOST_AUTO_TEST_CASE(a_password_changed_in_mid_job_is_tried_once_and_stops_the_job) {
  harness h;
  export_job job = h.monthly_export();
  job.max_workers = 4;
  h.server.on_request([&](const emulator::request& request) {
    if (holds(request, "[2024-06]")) {
      h.server.set_user("admin", "pear");
      h.server.expire_sessions();
    }
    return fault();
  });
  const report done = h.run(job);
  BOOST_TEST(done.status() == run_status::failed);
  BOOST_TEST(done.slices.front().status == run_status::succeeded);
  BOOST_TEST(done.slices[5].error->code() == errc::authentication);
  BOOST_TEST(std::ranges::count(done.slices, run_status::skipped, &slice_report::status) > 0);
  BOOST_TEST(h.server.count().failed_logins == 1U);
}

BOOST_AUTO_TEST_CASE(a_login_that_keeps_failing_is_not_repeated_for_each_slice) {
  for (const std::string status : {"400 Bad Request", "302 Found", "503 Busy"}) {
    harness h;
    export_job job = h.monthly_export();
    job.max_workers = 1;
    std::size_t attempts = 0;
    h.server.on_request([&](const emulator::request& request) {
      if (holds(request, "[2024-02]")) h.server.expire_sessions();
      return holds(request, "Authorization") && attempts++ > 0 ? reply_with(status) : fault();
    });
    const report done = h.run(job);
    h.server.on_request({});
    BOOST_TEST(is_error(done.slices[1].error.value(), errc::login, "HTTP " + status.substr(0, 3)));
    BOOST_TEST(done.slices[2].status == run_status::skipped);
    BOOST_TEST(attempts == (status.starts_with('5') ? 7U : 2U));
  }
}

BOOST_AUTO_TEST_CASE(a_login_that_is_never_answered_fails_every_waiter) {
  harness h;
  h.config.login_timeout = 500ms;
  h.config.sessions = 2;
  h.inject("Authorization", {fault::kind::stall}, 100);
  for (auto& call : start_many(h, 8)) {
    BOOST_TEST(is_error(error_of([&] { call.get(); }), errc::login, "did not answer the login within 0.5 s"));
  }
  BOOST_TEST(h.server.count().requests == 1U);

  h.server.on_request({});
  BOOST_TEST(h.send(get_version).status == 200);
}

BOOST_AUTO_TEST_CASE(cancelling_the_first_waiter_does_not_abort_the_login) {
  emulator::options options;
  options.round_trip = 300ms;
  harness h(options);
  auto first = h.start(get_version);
  wait_until([&] { return h.server.count().connections == 1; });
  auto second = h.start(get_version);
  first.cancel();
  BOOST_TEST(error_of([&] { first.get(); }).code() == errc::cancelled);
  BOOST_TEST(second.get().status == 200);
  BOOST_TEST(h.server.count().logins == 1U);
}

BOOST_AUTO_TEST_CASE(sessions_that_are_never_accepted_end_in_an_error_not_a_loop) {
  harness h;
  h.inject("Cookie:", reply_with("401 Unauthorized"), 1000);
  BOOST_TEST(is_error(error_of([&] { h.send(get_version); }), errc::login, "proxy"));
  BOOST_TEST(h.server.count().logins == 10U);
}

BOOST_AUTO_TEST_CASE(a_write_whose_reply_is_lost_is_unknown_and_not_sent_again) {
  for (const fault& loss :
       {fault{fault::kind::drop_after}, fault{fault::kind::drop_before}, reply_with("502 Bad Gateway")}) {
    harness h;
    add_plan_cube(h);
    const std::size_t requests = h.server.count().requests;
    h.inject("tm1.Update", loss);
    const error failure = error_of([&] { h.send(write_amount()); });
    BOOST_TEST(is_error(failure, errc::outcome_unknown, "may have taken effect"));
    BOOST_TEST(failure.may_have_taken_effect());
    BOOST_TEST(h.server.count().requests == requests + 1);
    BOOST_TEST(
        h.query(written_cell).ends_with(loss.what == fault::kind::drop_after ? "Amount,5\n" : "Amount,\n"));
  }
}

BOOST_AUTO_TEST_CASE(a_write_is_sent_again_after_a_401_or_if_marked_safe) {
  harness h;
  add_plan_cube(h);
  h.server.expire_sessions();
  h.send(write_amount());
  BOOST_TEST(h.query(written_cell).ends_with("Amount,5\n"));

  rest_request safe = write_amount();
  safe.safe_to_repeat = true;
  h.inject("tm1.Update", {fault::kind::drop_after});
  BOOST_TEST(h.send(safe).status / 100 == 2);
}

BOOST_AUTO_TEST_CASE(a_write_that_tm1_refuses_is_known_to_have_had_no_effect) {
  harness h;
  const error failure = error_of([&] { h.send(write_amount()); });
  BOOST_TEST(is_error(failure, errc::server, "'Plan' can not be found"));
  BOOST_TEST(failure.http_status() == 404);
  BOOST_TEST(!failure.may_have_taken_effect());
}

BOOST_AUTO_TEST_CASE(a_401_or_404_while_polling_for_a_write_is_unknown) {
  emulator::options options;
  options.honour_wait = false;
  for (const std::string status : {"401 Unauthorized", "404 Not Found"}) {
    harness h(options);
    add_plan_cube(h);
    rest_request request = write_amount();
    request.long_running = true;
    h.inject("GET /api/v1/_async", reply_with(status));
    BOOST_TEST(error_of([&] { h.send(request); }).code() == errc::outcome_unknown);
  }
}

BOOST_AUTO_TEST_CASE(a_new_client_does_no_io_and_checks_its_settings) {
  harness h;
  h.tm1();
  h.close();
  BOOST_TEST(h.server.count().connections == 0U);

  const auto refusal = [&](auto change) {
    const client_config good = h.config;
    change(h.config);
    error failure = error_of([&] { h.tm1(); });
    h.config = good;
    return failure;
  };
  BOOST_TEST(is_error(refusal([](auto& c) { c.base_url = "tm1:8010"; }), errc::invalid_argument, "base_url"));
  BOOST_TEST(is_error(refusal([](auto& c) { c.base_url = "http://localhost:99999"; }), errc::invalid_argument,
                      "base_url"));
  BOOST_TEST(is_error(refusal([](auto& c) { c.sessions = 0; }), errc::invalid_argument, "sessions"));
  BOOST_TEST(is_error(refusal([](auto& c) { c.timeout = 0s; }), errc::invalid_argument, "timeout"));
  BOOST_TEST(is_error(refusal([](auto& c) { c.session_context = "a\r\nX: y"; }), errc::invalid_argument,
                      "session_context"));
  BOOST_TEST(
      !mentions(refusal([](auto& c) { c.base_url = "http://admin:secret@localhost"; }).what(), "secret"));
}

BOOST_AUTO_TEST_CASE(close_waits_for_running_calls_and_refuses_new_ones) {
  harness h;
  h.server.hold_queries(true);
  auto job = h.start(h.monthly_export());
  wait_until([&] { return h.server.count().running_queries == 8; });
  auto closing = h.start_close();
  wait_until([&] {
    try {
      return h.send(get_version).status != 200;
    } catch (const error& failure) {
      return failure.code() == errc::closed;
    }
  });
  h.server.hold_queries(false);
  BOOST_TEST(job.get().succeeded());
  closing.get();
  BOOST_TEST(h.server.count().logged_in_sessions == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
