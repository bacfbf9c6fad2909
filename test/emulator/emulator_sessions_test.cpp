#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_sessions_test)

namespace {

reply ask(const server& tm1, const std::string& headers, const std::string& method = "GET",
          const std::string& path = "Configuration/ProductVersion/$value") {
  test_connection connection(tm1);
  connection.write(request_text(method, path, headers));
  return connection.read_reply();
}

}  // namespace

BOOST_AUTO_TEST_CASE(credentials_without_a_cookie_open_a_session_each_time) {
  const server tm1;
  const reply first = ask(tm1, credentials());
  BOOST_TEST(first.body == "11.8.03500.6");
  BOOST_TEST(contains(first.header("Set-Cookie"), "; Path=/api/"));
  BOOST_TEST(cookie_from(ask(tm1, credentials())) != cookie_from(first));
  BOOST_TEST(ask(tm1, cookie_from(first) + credentials()).header("Set-Cookie").empty());
  BOOST_TEST(tm1.count().logins == 2U);
  BOOST_TEST(tm1.count().logged_in_sessions == 2U);
}

BOOST_AUTO_TEST_CASE(every_401_opens_an_anonymous_session_that_a_login_takes_over) {
  const server tm1;
  const reply first = ask(tm1, "");
  BOOST_TEST(first.status == 401U);
  BOOST_TEST(first.body.empty());
  BOOST_TEST(first.header("WWW-Authenticate") == R"(Basic realm="TM1")");
  const reply second = ask(tm1, cookie_from(first));
  BOOST_TEST(second.status == 401U);
  BOOST_TEST(cookie_from(second) != cookie_from(first));
  BOOST_TEST(tm1.count().logged_in_sessions == 0U);

  const reply login = ask(tm1, cookie_from(first) + credentials());
  BOOST_TEST(login.status == 200U);
  BOOST_TEST(login.header("Set-Cookie").empty());
  BOOST_TEST(ask(tm1, cookie_from(first)).status == 200U);
  BOOST_TEST(ask(tm1, cookie_from(second)).status == 401U);
  BOOST_TEST(tm1.count().failed_logins == 0U);
}

BOOST_AUTO_TEST_CASE(bad_credentials_and_logins_past_the_limit_fail) {
  server tm1(options_with([](options& o) { o.max_logins = 1; }));
  tm1.set_user("Guest", "");
  BOOST_TEST(ask(tm1, credentials("admin", "pear")).status == 401U);
  BOOST_TEST(ask(tm1, "Authorization: Basic ?\r\n").status == 401U);
  BOOST_TEST(ask(tm1, credentials("guest", "")).status == 200U);
  BOOST_TEST(ask(tm1, credentials()).status == 401U);
  BOOST_TEST(tm1.count().failed_logins == 3U);
  BOOST_TEST(tm1.count().most_running_logins == 1U);
}

BOOST_AUTO_TEST_CASE(closing_needs_a_content_type) {
  const server tm1;
  const std::string cookie = cookie_from(ask(tm1, credentials()));
  BOOST_TEST(ask(tm1, cookie, "POST", "ActiveSession/tm1.Close").status == 400U);
  const reply closed = ask(tm1, cookie + json_type, "POST", "ActiveSession/tm1.Close");
  BOOST_TEST(closed.status == 204U);
  BOOST_TEST(contains(closed.header("Set-Cookie"), "Max-Age=0"));
  BOOST_TEST(ask(tm1, cookie).status == 401U);
}

BOOST_FIXTURE_TEST_CASE(results_belong_to_one_session_and_die_with_it, small_model) {
  const std::string cellset = "Cellsets('" + json_at(client.query("SELECT FROM C"), "/ID") + "')";
  client.set("{[Month].[Jan]}");
  client.send("GET", "Cubes", "", "Prefer: respond-async\r\n");
  BOOST_TEST(test_client(tm1).get(cellset).status == 404U);
  BOOST_TEST(client.get(cellset).status == 200U);
  counts held = tm1.count();
  BOOST_TEST((held.cellsets == 1 && held.member_sets == 1 && held.async_results == 1));

  tm1.expire_sessions();
  BOOST_TEST(client.send("DELETE", "Cubes('C')").status == 401U);
  held = tm1.count();
  BOOST_TEST(held.cellsets + held.member_sets + held.async_results + held.logged_in_sessions == 0U);
  BOOST_TEST(test_client(tm1).get("Cubes('C')").status == 200U);
}

BOOST_FIXTURE_TEST_CASE(only_admins_see_rules_and_change_the_model, small_model) {
  tm1.set_user("Ann", "x", false);
  test_client ann(tm1, credentials("Ann", "x"));
  client.send("PATCH", "Cubes('C')", R"({"Rules":"['Count'] = N: 1;"})");
  BOOST_TEST(json_list(client.get("ActiveUser/Groups"), "/value", "/Name") == "ADMIN");
  BOOST_TEST(json_at(ann.get("ActiveUser/Groups"), "/value") == "[]");
  BOOST_TEST(json_at(ann.get("ActiveUser"), "/Name") == "Ann");
  BOOST_TEST(json_at(client.get("Cubes('C')"), "/Rules") == "['Count'] = N: 1;");
  BOOST_TEST(json_at(ann.get("Cubes('C')"), "/Rules") == "null");
  const reply refused = ann.send("DELETE", "Cubes('C')");
  BOOST_TEST(refused.status == 400U);
  BOOST_TEST(json_at(refused, "/error/code") == "65");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
