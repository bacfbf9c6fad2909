#include <atomic>
#include <deque>
#include <thread>

#include <boost/test/unit_test.hpp>
#include <sys/resource.h>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_threads_test)

namespace {

options threaded() {
  return options_with([](options& o) { o.threads = 4; });
}

/// Writes 1 and -1 times some number in one request, and counts the reads that see half of such a write.
int write_and_read(const server& tm1, int rounds) {
  test_client client(tm1);
  int torn = 0;
  for (int i = 1; i <= rounds; ++i) {
    client.post("Cubes('C')/tm1.UpdateCells",
                updates({update({"Region:Oslo", "Month:Feb", "M:Count"}, std::to_string(i)),
                         update({"Region:Bergen", "Month:Feb", "M:Count"}, std::to_string(-i))}));
    torn += client.values("SELECT FROM C WHERE ([North], [Feb], [Count])") == "0" ? 0 : 1;
  }
  return torn;
}

}  // namespace

BOOST_AUTO_TEST_CASE(readers_never_see_half_a_write) {
  const small_model model(threaded());
  std::atomic<int> torn = 0;
  std::vector<std::jthread> clients(4);
  for (std::jthread& thread : clients) thread = std::jthread([&] { torn += write_and_read(model.tm1, 50); });
  clients.clear();
  BOOST_TEST(torn == 0);
  BOOST_TEST(model.tm1.count().queries == 200U);
}

BOOST_AUTO_TEST_CASE(hooks_may_be_called_from_anywhere_in_mid_request) {
  small_model model(threaded());
  server& tm1 = model.tm1;
  tm1.on_request([&tm1, calls = 0](const request&) mutable {
    if (++calls % 7 == 0) tm1.expire_sessions();
    return fault();
  });
  std::atomic<int> answered = 0;
  const auto run_queries = [&] {
    test_connection connection(tm1);
    for (int i = 0; i < 50; ++i) {
      const std::string prefer =
          i % 2 == 0 ? "Prefer: respond-async\r\n" : "Prefer: respond-async,wait=60\r\n";
      connection.write(request_text("POST", "ExecuteMDX?$expand=Cells", credentials() + json_type + prefer,
                                    mdx_body("SELECT FROM C")));
      answered += connection.read_reply().status == (i % 2 == 0 ? 202U : 201U) ? 1 : 0;
    }
  };
  const std::jthread meddler([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      tm1.hold_queries(true);
      tm1.expire_sessions();
      tm1.count();
      tm1.hold_queries(false);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  std::vector<std::jthread> clients(3);
  for (std::jthread& thread : clients) thread = std::jthread(run_queries);
  clients.clear();
  BOOST_TEST(answered == 150);
  tm1.expire_sessions();
  BOOST_TEST(tm1.count().cellsets == 0U);
}

BOOST_AUTO_TEST_CASE(a_streaming_reply_outlives_its_session_and_its_cube) {
  server tm1(threaded());
  add_grid(tm1, 300, 200);
  test_client reader(tm1);
  reader.connection.write(
      request_text("POST", "ExecuteMDX?$expand=Cells", reader.cookie + json_type, mdx_body(whole_grid)));
  wait_until([&] { return tm1.count().cellsets == 1; });
  tm1.expire_sessions();
  BOOST_TEST(test_client(tm1).send("DELETE", "Cubes('Grid')").status == 204U);
  BOOST_TEST(
      contains(reader.connection.read_reply().body, R"({"Ordinal":59999,"Status":"Data","Value":60000,)"));
}

BOOST_AUTO_TEST_CASE(more_than_a_thousand_connections_wait_at_once) {
  constexpr std::size_t connections = 1200;
  rlimit files{};
  BOOST_REQUIRE(getrlimit(RLIMIT_NOFILE, &files) == 0);
  files.rlim_cur = std::max<rlim_t>(files.rlim_cur, 3 * connections);
  BOOST_REQUIRE(setrlimit(RLIMIT_NOFILE, &files) == 0);

  small_model model(threaded());
  model.tm1.hold_queries(true);
  std::deque<test_connection> waiting;
  const std::string query =
      request_text("POST", "ExecuteMDX", model.client.cookie + json_type, mdx_body("SELECT FROM C"));
  while (waiting.size() < connections) waiting.emplace_back(model.tm1).write(query);
  wait_until([&] { return model.tm1.count().running_queries == connections; });
  model.tm1.hold_queries(false);
  for (test_connection& connection : waiting) BOOST_TEST(connection.read_reply().status == 201U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
