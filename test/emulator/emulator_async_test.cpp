#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_async_test)

namespace {

constexpr const char* prefer = "Prefer: respond-async\r\n";
constexpr const char* prefer_wait = "Prefer: respond-async,wait=55\r\n";

reply start_query(test_client& client, const std::string& headers) {
  return client.send("POST", "ExecuteMDX?$expand=Cells($select=Value)", mdx_body("SELECT FROM C"), headers);
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(a_result_is_an_embedded_response_served_once, small_model) {
  tm1.hold_queries(true);
  const reply accepted = start_query(client, prefer + std::string("Accept-Encoding: gzip\r\n"));
  BOOST_TEST(accepted.status == 202U);
  BOOST_TEST(accepted.header("Preference-Applied") == "respond-async");
  const std::string location = accepted.header("Location");
  BOOST_TEST(location.starts_with("_async('"));
  BOOST_TEST(client.get(location).status == 202U);

  tm1.hold_queries(false);
  reply outer;
  wait_until([&] { return (outer = client.get(location)).status != 202; });
  BOOST_TEST(outer.status == 200U);
  BOOST_TEST(outer.header("Content-Type") == "application/http");
  BOOST_TEST(outer.header("Content-Encoding").empty());
  const reply inner = parse_reply(outer.body);
  BOOST_TEST(inner.status == 201U);
  BOOST_TEST(inner.header("Content-Encoding") == "gzip");
  BOOST_TEST(json_at(inner, "/Cells/0/Value") == "6");
  BOOST_TEST(client.get(location).status == 404U);
}

BOOST_FIXTURE_TEST_CASE(a_failure_hides_inside_a_200, small_model) {
  const reply outer = client.get(client.send("GET", "Cubes('dummy')", "", prefer).header("Location"));
  BOOST_TEST(outer.status == 200U);
  BOOST_TEST(outcome(parse_reply(outer.body)) ==
             "404 'dummy' can not be found in collection of type 'Cube'.");
}

BOOST_AUTO_TEST_CASE(a_kept_result_can_be_read_again_however_large) {
  server tm1(options_with([](options& o) {
    o.keep_async_results = true;
    o.honour_wait = false;
  }));
  add_grid(tm1, 100, 100);
  test_client client(tm1);
  const std::string location =
      client.send("POST", "ExecuteMDX?$expand=Cells($select=Value)", mdx_body(whole_grid), prefer_wait)
          .header("Location");
  const std::string first = client.get(location).body;
  BOOST_TEST(json_at(parse_reply(first), "/Cells/9999/Value") == "10000");
  BOOST_TEST((client.get(location).body == first));
  BOOST_TEST(client.send("DELETE", location).status == 204U);
  BOOST_TEST(tm1.count().async_results == 0U);
}

BOOST_AUTO_TEST_CASE(work_that_ends_within_the_wait_is_answered_directly) {
  small_model slow(
      options_with([](options& o) { o.query_time = o.round_trip = std::chrono::milliseconds(2); }));
  BOOST_TEST(start_query(slow.client, prefer_wait).status == 201U);
  BOOST_TEST(slow.tm1.count().async_results == 0U);
  slow.tm1.hold_queries(true);
  BOOST_TEST(start_query(slow.client, "Prefer: respond-async, wait=1\r\n").status == 202U);
}

BOOST_FIXTURE_TEST_CASE(deleting_stops_running_work, small_model) {
  tm1.hold_queries(true);
  const std::string location = start_query(client, prefer).header("Location");
  start_query(client, prefer);
  BOOST_TEST(client.send("DELETE", location).status == 204U);
  BOOST_TEST(client.get(location).status == 404U);
  tm1.hold_queries(false);
  wait_until([&] { return tm1.count().running_queries == 0; });
  BOOST_TEST(tm1.count().cancelled_queries == 1U);
  BOOST_TEST(tm1.count().most_running_queries == 2U);
  BOOST_TEST(tm1.count().cellsets == 1U);
}

BOOST_FIXTURE_TEST_CASE(work_goes_on_after_a_disconnect, small_model) {
  tm1.hold_queries(true);
  test_connection(tm1).write(
      request_text("POST", "ExecuteMDX", client.cookie + json_type, mdx_body("SELECT FROM C")));
  wait_until([&] { return tm1.count().running_queries == 1; });
  tm1.hold_queries(false);
  wait_until([&] { return tm1.count().running_queries == 0; });
  BOOST_TEST(tm1.count().cellsets == 1U);
}

BOOST_AUTO_TEST_CASE(version_12_puts_the_status_in_a_header_and_keeps_the_result) {
  small_model m(options_with([](options& o) { o.version = product_version::v12; }));
  const std::string location = start_query(m.client, prefer).header("Location");
  for (int reads = 0; reads < 2; ++reads) {
    const reply result = m.client.get(location);
    BOOST_TEST(result.status == 200U);
    BOOST_TEST(result.header("Asyncresult") == "201");
    BOOST_TEST(json_at(result, "/Cells/0/Value") == "6");
  }
  BOOST_TEST(
      m.client.get(m.client.send("GET", "Cubes('x')", "", prefer).header("Location")).header("Asyncresult") ==
      "404");
  BOOST_TEST(m.tm1.count().async_results == 2U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
