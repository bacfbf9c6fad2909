#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>

#include "bench.hpp"

namespace tm1flow::bench {
namespace asio = boost::asio;
namespace {

asio::awaitable<report> run_and_close(client& tm1, const export_job& job) {
  report done = co_await run(tm1, job);
  co_await tm1.close();
  co_return done;
}

}  // namespace

void export_on_coroutines(const client_config& config, const export_job& job) {
  asio::io_context io(1);
  client tm1(io.get_executor(), config);
  auto future = asio::co_spawn(io, run_and_close(tm1, job), asio::use_future);
  io.run();
  const report done = future.get();
  for (const slice_report& slice : done.slices) {
    if (slice.error) throw error(*slice.error);
  }
}

}  // namespace tm1flow::bench
