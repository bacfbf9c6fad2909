#include <thread>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>

#include "bench.hpp"

namespace tm1flow::bench {
namespace asio = boost::asio;
namespace {

asio::awaitable<report> run_and_close(client& tm1, const any_job& job) {
  report done = co_await run(tm1, job);
  co_await tm1.close();
  co_return done;
}

// Keeps the one worker away most of the time, as a slow disk would.
void dawdle(asio::thread_pool& worker) {
  asio::post(worker, [&worker] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    dawdle(worker);
  });
}

}  // namespace

void run_on_coroutines(const client_config& config, const any_job& job, bool slow_disk) {
  std::optional<asio::thread_pool> slow_worker;
  asio::any_io_executor workers;
  if (slow_disk) {
    workers = slow_worker.emplace(1).get_executor();
    dawdle(*slow_worker);
  }
  asio::io_context io(1);
  client tm1(io.get_executor(), config, workers);
  auto future = asio::co_spawn(io, run_and_close(tm1, job), asio::use_future);
  io.run();
  const report done = future.get();
  for (const slice_report& slice : done.slices) {
    if (slice.error) throw error(*slice.error);
  }
}

}  // namespace tm1flow::bench
