#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_faults_test)

namespace {

using std::chrono::milliseconds;

std::string add_five() {
  return R"({"Process":)" + process("", "CellIncrementN(5, 'C', 'Oslo', 'Jan', 'Amount');") + "}";
}

}  // namespace

BOOST_AUTO_TEST_CASE(faults_recur_before_or_after_the_commit) {
  using enum fault::kind;
  for (const auto& one : {std::pair{drop_before, false},
                          {drop_after, true},
                          {bad_gateway, false},
                          {bad_gateway_after, true},
                          {expire_sessions, false}}) {
    const fault::kind what = one.first;
    small_model m(options_with([&](options& o) { o.faults = {{{what}, 2, "POST /api/v1/ExecuteProcess"}}; }));
    BOOST_TEST(m.client.post("ExecuteProcess", add_five()).status == 204U);
    m.client.connection.write(request_text(
        "POST", "ExecuteProcess", m.client.cookie + json_type + "Connection: close\r\n", add_five()));
    const std::string answer = m.client.connection.read_until_closed();
    if (what == drop_before || what == drop_after) {
      BOOST_TEST(answer.empty());
    } else {
      BOOST_TEST(parse_reply(answer).status == (what == expire_sessions ? 401U : 502U));
    }
    BOOST_TEST(test_client(m.tm1).values(amounts) == (one.second ? "11 2 4" : "6 2 4"));
  }
}

BOOST_AUTO_TEST_CASE(a_gateway_gives_up_and_the_work_goes_on) {
  for (const bool closes : {false, true}) {
    server tm1(options_with([&](options& o) {
      o.gateway_limit = milliseconds(20);
      o.gateway_closes = closes;
    }));
    tm1.lock_process("", true);
    test_connection waiting(tm1);
    waiting.write(request_text("POST", "ExecuteProcess", credentials() + json_type + "Connection: close\r\n",
                               R"({"Process":)" + process("", "TextOutput('x', '');") + "}"));
    const std::string answer = waiting.read_until_closed();
    BOOST_TEST((closes
                    ? answer.empty()
                    : parse_reply(answer).status == 502 && parse_reply(answer).body.starts_with("<html>")));
    tm1.lock_process("", false);
    wait_until([&] { return tm1.count().files == 1; });
  }
}

BOOST_AUTO_TEST_CASE(wrong_passwords_in_a_row_lock_a_user_out) {
  server tm1;
  const auto logins = [&](const std::vector<const char*>& passwords) {
    std::string statuses;
    for (const char* password : passwords) {
      test_connection connection(tm1);
      connection.write(request_text("GET", "ActiveUser", credentials("admin", password)));
      statuses += std::to_string(connection.read_reply().status) + " ";
    }
    return statuses;
  };
  BOOST_TEST(logins({"a", "b", "apple", "c", "d", "apple"}) == "401 401 200 401 401 200 ");
  BOOST_TEST(logins({"a", "b", "c", "apple"}) == "401 401 401 401 ");
  tm1.set_user("admin", "apple");
  BOOST_TEST(logins({"apple"}) == "200 ");
}

BOOST_AUTO_TEST_CASE(an_idle_session_ends_but_a_busy_one_does_not) {
  server tm1(options_with([](options& o) { o.session_timeout = milliseconds(5); }));
  tm1.lock_process("", true);
  test_connection busy(tm1);
  busy.write(request_text("POST", "ExecuteProcess", credentials() + json_type, R"({"Process":{}})"));
  wait_until([&] { return tm1.count().running_processes == 1; });
  test_client idle(tm1);
  wait_until([&] { return tm1.count().logged_in_sessions == 1; });
  BOOST_TEST(idle.get("Cubes").status == 401U);
  BOOST_TEST(tm1.count().logged_in_sessions == 1U);
  tm1.lock_process("", false);
  BOOST_TEST(busy.read_reply().status == 204U);
  wait_until([&] { return tm1.count().logged_in_sessions == 0; });
}

BOOST_AUTO_TEST_CASE(an_idle_connection_is_closed) {
  const server tm1(options_with([](options& o) { o.connection_timeout = milliseconds(5); }));
  BOOST_TEST(test_connection(tm1).read_until_closed().empty());
}

BOOST_AUTO_TEST_CASE(a_long_body_gets_413_and_counts_need_no_login) {
  const server tm1(options_with([](options& o) { o.max_request_bytes = 10; }));
  test_client client(tm1);
  BOOST_TEST(client.post("ExecuteMDX", mdx_body("SELECT FROM C")).status == 413U);
  client.connection.write("GET /emulator/counts HTTP/1.1\r\n\r\n");
  const reply counted = client.connection.read_reply();
  BOOST_TEST(json_at(counted, "/requests") == "2");
  BOOST_TEST(counted.body == to_json(tm1.count()));
}

BOOST_AUTO_TEST_CASE(senseless_settings_are_refused) {
  for (const options& bad : {options_with([](options& o) { o.faults = {{{}, 0}}; }),
                             options_with([](options& o) { o.model = {.cores = 0}; }),
                             options_with([](options& o) { o.cancel_time = milliseconds(-1); })}) {
    BOOST_CHECK_THROW(server{bad}, std::invalid_argument);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
