#include "support/harness.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(transport_test)

namespace {

const std::string some_cells =
    "SELECT [Measure].Members * [Period].Members ON 0, [Region].Members * Head([Product].Members, 8) ON 1 "
    "FROM [Sales] "
    "WHERE ([Version].[Actual])";

emulator::options secure() {
  emulator::options options;
  options.tls = true;
  return options;
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_mix_of_tls_gzip_and_async_gives_the_same_cells) {
  const std::string expected = harness().query(some_cells);
  BOOST_TEST(expected.size() > 200'000U);
  for (unsigned mix = 1; mix < 8; ++mix) {
    emulator::options options;
    options.tls = (mix & 1) != 0;
    options.honour_wait = (mix & 2) == 0;
    options.keep_async_results = options.tls;
    harness h(options);
    h.config.compress_responses = (mix & 4) != 0;
    h.record();
    BOOST_TEST((h.query(some_cells) == expected), "mix " << mix);
    BOOST_TEST(h.recorded("GET /api/v1/_async").empty() == options.honour_wait);
    BOOST_TEST(h.recorded("Accept-Encoding: gzip").empty() != *h.config.compress_responses);
    BOOST_TEST(h.server_is_clean());
  }
}

BOOST_AUTO_TEST_CASE(a_small_query_is_two_requests_on_a_kept_connection) {
  harness h;
  for (int i = 0; i < 10; ++i) h.query(one_cell);
  BOOST_TEST(h.server.count().requests == 21U);
  BOOST_TEST(h.server.count().connections == 1U);
}

BOOST_AUTO_TEST_CASE(async_mode_can_be_turned_off) {
  harness h;
  h.config.async_requests_mode = false;
  h.record();
  h.query(one_cell);
  BOOST_TEST(h.recorded("Prefer").empty());
}

BOOST_AUTO_TEST_CASE(a_v12_async_result_has_its_status_in_a_header) {
  harness h;
  h.server.on_request([](const emulator::request& request) {
    if (holds(request, any_query)) {
      return reply_with("202 Accepted\r\nLocation: http://elsewhere.invalid/_async('x')");
    }
    if (!holds(request, "GET /api/v1/_async('x')")) return fault();
    return reply_with("200 OK\r\nAsyncResult: 400 Bad Request", R"({"error":{"message":"Inner refusal"}})");
  });
  const error failure = error_of([&] { h.query(one_cell); });
  BOOST_TEST(is_error(failure, errc::server, "Inner refusal"));
  BOOST_TEST(failure.http_status() == 400);
}

BOOST_AUTO_TEST_CASE(async_results_recorded_from_a_real_server_are_read,
                     *needs_outside_data("reference/wire-samples/v11-async-200.http")) {
  harness h;
  const auto answer_with = [&](const std::string& sample) {
    const fault result = reply_with("200 OK\r\nContent-Type: application/http",
                                    read_file(outside_data("reference/wire-samples/" + sample)));
    h.server.on_request([result](const emulator::request& request) {
      if (holds(request, "Prefer")) return reply_with("202 Accepted\r\nLocation: _async('x')");
      return holds(request, "GET /api/v1/_async") ? result : fault();
    });
  };
  rest_request request = get_version;
  request.long_running = true;
  answer_with("v11-async-200.http");
  BOOST_TEST(h.send(request).body == "11.7.00002.1");
  answer_with("v11-async-404.http");
  const error failure = error_of([&] { h.send(request); });
  BOOST_TEST(failure.http_status() == 404);
  BOOST_TEST(failure.server_text() == "'dummy' can not be found in collection of type 'Process'.");
}

BOOST_AUTO_TEST_CASE(an_untrusted_certificate_is_refused_before_credentials_are_sent) {
  harness h(secure());
  h.config.ca_file.clear();
  const error failure = error_of([&] { h.send(get_version); });
  BOOST_TEST(is_error(failure, errc::tls, "is not trusted: self-signed certificate"));
  BOOST_TEST(mentions(failure.what(), "verify="));
  BOOST_TEST(h.server.count().requests == 0U);

  h.close();
  h.config.verify = false;
  BOOST_TEST(h.send(get_version).status == 200);
}

BOOST_AUTO_TEST_CASE(a_trusted_certificate_must_name_the_host) {
  harness h(secure());
  const std::string port = std::to_string(h.server.port());
  h.config.base_url = "https://localhost:" + port;
  BOOST_TEST(h.send(get_version).status == 200);
  h.close();
  // Another spelling of 127.0.0.1, which resolves without a name server.
  h.config.base_url = "https://127.1:" + port;
  BOOST_TEST(is_error(error_of([&] { h.send(get_version); }), errc::tls, "mismatch"));
}

BOOST_AUTO_TEST_CASE(tls_mistakes_name_their_cause) {
  harness h(secure());
  h.config.ca_file = h.folder / "missing.pem";
  BOOST_TEST(is_error(error_of([&] { h.send(get_version); }), errc::tls, "missing.pem"));

  harness plain;
  plain.config.base_url.insert(4, "s");
  BOOST_TEST(mentions(error_of([&] { plain.send(get_version); }).what(), "ssl=False"));
  BOOST_TEST(plain.server.count().logins == 0U);
}

BOOST_AUTO_TEST_CASE(an_unreachable_server_is_named) {
  harness h;
  h.config.base_url = emulator::server().base_url();
  const error failure = error_of([&] { return h.run(h.monthly_export()); });
  BOOST_TEST(is_error(failure, errc::unreachable, "cannot connect to 127.0.0.1:"));
  BOOST_TEST(mentions(failure.what(), "refused"));
  BOOST_TEST(!std::filesystem::exists(h.output()));
}

BOOST_AUTO_TEST_CASE(reads_that_are_dropped_in_a_row_are_repeated_without_loss) {
  harness h;
  const report clean = h.run(h.monthly_export());
  const std::string expected = read_file(clean.slices[4].file);
  for (const fault& loss : {fault{fault::kind::drop_before}, fault{fault::kind::drop_after},
                            reply_with("503 Busy"), cut_among_the_cells}) {
    h.inject("[2024-05]", loss, 2);
    const report done = h.run(h.monthly_export());
    BOOST_TEST(done.succeeded());
    BOOST_TEST(done.slices[4].attempts == 3U);
    BOOST_TEST(done.slices[4].cells_read == clean.slices[4].cells_read);
    BOOST_TEST(read_file(done.slices[4].file) == expected);
  }
}

BOOST_AUTO_TEST_CASE(retries_are_bounded_and_their_waits_grow) {
  harness h;
  h.config.max_retries = 4;
  h.config.retry_delay = 20ms;
  std::vector<std::chrono::steady_clock::time_point> arrivals;
  h.server.on_request([&](const emulator::request& request) {
    if (!holds(request, any_query)) return fault();
    arrivals.push_back(std::chrono::steady_clock::now());
    return fault{fault::kind::drop_before};
  });
  BOOST_TEST(is_error(error_of([&] { h.query(one_cell); }), errc::connection_lost, "ExecuteMDX"));
  h.server.on_request({});
  BOOST_REQUIRE_EQUAL(arrivals.size(), 5U);
  for (std::size_t i = 0; i < 4; ++i) BOOST_TEST((arrivals[i + 1] - arrivals[i] >= 15ms * (1 << i)));
}

BOOST_AUTO_TEST_CASE(a_lost_poll_does_not_run_the_query_again) {
  emulator::options options;
  options.honour_wait = false;
  harness h(options);
  h.inject("GET /api/v1/_async", {fault::kind::drop_before}, 2);
  h.query(one_cell);
  BOOST_TEST(h.server.count().queries == 1U);
}

BOOST_AUTO_TEST_CASE(a_gateways_page_is_reported_by_status_and_url) {
  harness h;
  h.inject(any_query, reply_with("502 Bad Gateway\r\nContent-Type: text/html", "<html>Oops</html>"), 100);
  const error failure = error_of([&] { h.query(one_cell); });
  BOOST_TEST(failure.what() == "HTTP 502 from POST " + h.server.base_url() + "/ExecuteMDX");
  BOOST_TEST(failure.http_status() == 502);
}

BOOST_AUTO_TEST_CASE(a_redirect_is_not_followed) {
  harness h;
  const emulator::server other;
  h.inject("Authorization", reply_with("302 Found\r\nLocation: " + other.base_url()));
  BOOST_TEST(error_of([&] { h.send(get_version); }).http_status() == 302);
  BOOST_TEST(other.count().connections == 0U);
}

BOOST_AUTO_TEST_CASE(a_silent_server_times_out) {
  for (const fault& silence : {fault{fault::kind::stall}, fault{fault::kind::stall_body, 3}}) {
    harness h;
    h.config.timeout = 200ms;
    h.inject("Cookie:", silence);
    BOOST_TEST(is_error(error_of([&] { h.send(get_version); }), errc::timeout, "silent for 0.2 s"));
  }
}

BOOST_AUTO_TEST_CASE(a_target_cannot_break_out_of_its_line) {
  harness h;
  h.record();
  BOOST_TEST(error_of([&] { h.send({"GET", "Cubes('a HTTP/1.1\r\nX: y')"}); }).http_status() == 404);
  BOOST_TEST(h.recorded("\r\nX: y").empty());
  BOOST_TEST(error_of([&] { h.send({"GET / HTTP/1.1\r\n", "Cubes"}); }).code() == errc::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
