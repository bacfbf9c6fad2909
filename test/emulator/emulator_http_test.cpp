#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_http_test)

namespace {

struct faulty : small_model {
  /// What arrives for a request that would delete the cube.
  std::string delete_with(const fault& damage) { return send_with(damage, "DELETE"); }

  std::string send_with(const fault& damage, const std::string& method) {
    tm1.on_request([this, damage](const request&) {
      fault result = damage;
      tm1.on_request({});
      return result;
    });
    test_connection connection(tm1);
    connection.write(request_text(method, "Cubes('C')", client.cookie));
    const bool stalls = damage.what == fault::kind::stall || damage.what == fault::kind::stall_body;
    return stalls ? connection.give_up() : connection.read_until_closed();
  }
};

}  // namespace

BOOST_AUTO_TEST_CASE(https_is_valid_for_the_loopback_names_only) {
  const server tm1(options_with([](options& o) { o.tls = true; }));
  BOOST_TEST(tm1.base_url() == "https://127.0.0.1:" + std::to_string(tm1.port()) + "/api/v1");
  BOOST_TEST(test_client(tm1).get("Cubes").status == 200U);
  BOOST_CHECK_NO_THROW(test_connection(tm1, "localhost"));
  BOOST_CHECK_THROW(test_connection(tm1, "other.test"), std::exception);
}

BOOST_AUTO_TEST_CASE(large_replies_are_chunked_and_gzip_works_both_ways) {
  server tm1;
  add_grid(tm1, 100, 200);
  test_client client(tm1);
  const std::string path =
      "Cellsets('" +
      json_at(client.send("POST", "ExecuteMDX", gzipped(mdx_body(whole_grid)), "Content-Encoding: gzip\r\n"),
              "/ID") +
      "')/Cells";
  const reply plain = client.get(path);
  const reply packed = client.send("GET", path, "", "Accept-Encoding: deflate, gzip\r\n");
  BOOST_TEST(plain.header("Transfer-Encoding") == "chunked");
  BOOST_TEST(json_at(plain, "/value/19999/Value") == "20000");
  BOOST_TEST(packed.header("Content-Encoding") == "gzip");
  BOOST_TEST((packed.body == plain.body));
  BOOST_TEST(client.send("POST", "ExecuteMDX", "not gzip", "Content-Encoding: gzip\r\n").status == 400U);
  BOOST_TEST(tm1.count().connections == 1U);
}

BOOST_AUTO_TEST_CASE(chunked_uploads_and_broken_requests_are_refused) {
  const server tm1;
  test_connection connection(tm1);
  connection.write(
      "POST /api/v1/ExecuteMDX HTTP/1.1\r\nTransfer-Encoding: "
      "chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\nnonsense\r\n\r\n");
  BOOST_TEST(connection.read_reply().status == 411U);
  BOOST_TEST(connection.read_reply().status == 400U);
  BOOST_TEST(connection.read_until_closed().empty());
}

BOOST_FIXTURE_TEST_CASE(the_hook_sees_the_request_as_it_arrived, small_model) {
  std::string seen;
  tm1.on_request([&](const request& r) {
    seen.append(r.method).append("|").append(r.target).append("|").append(r.head).append(r.body);
    return fault();
  });
  client.post("Cubes('a b')", "{}");
  tm1.on_request({});
  BOOST_TEST(seen == "POST|/api/v1/Cubes('a%20b')|" +
                         request_text("POST", "Cubes('a b')", client.cookie + json_type, "{}"));
}

BOOST_FIXTURE_TEST_CASE(only_drop_after_runs_the_request, faulty) {
  BOOST_TEST(delete_with({fault::kind::drop_before}).empty());
  BOOST_TEST(delete_with({fault::kind::stall}).empty());
  BOOST_TEST(delete_with({fault::kind::raw_reply, 0, "<html>"}) == "<html>");
  BOOST_TEST(client.get("Cubes('C')").status == 200U);
  BOOST_TEST(delete_with({fault::kind::drop_after}).empty());
  BOOST_TEST(client.get("Cubes('C')").status == 404U);
}

BOOST_FIXTURE_TEST_CASE(body_faults_count_bytes_after_the_head, faulty) {
  BOOST_TEST(send_with({fault::kind::cut_body, 5}, "GET").ends_with("\r\n\r\n{\"@od"));
  BOOST_TEST(send_with({fault::kind::stall_body, 2}, "GET").ends_with("\r\n\r\n{\""));
  BOOST_TEST(send_with({fault::kind::cut_body, 0}, "GET").ends_with("\r\n\r\n"));
}

BOOST_AUTO_TEST_CASE(a_streamed_body_is_cut_at_the_byte) {
  server tm1;
  add_grid(tm1, 100, 100);
  test_client client(tm1);
  tm1.on_request([](const request&) { return fault{fault::kind::cut_body, 200'000}; });
  client.connection.write(
      request_text("POST", "ExecuteMDX?$expand=Cells", client.cookie + json_type, mdx_body(whole_grid)));
  const std::string received = client.connection.read_until_closed();
  BOOST_TEST(received.size() - received.find("\r\n\r\n") - 4 == 200'000U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
