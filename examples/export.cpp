// Streams a query and runs a sliced export against the emulator. Usage: example_export [DIRECTORY]

#include <iostream>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>

#include <tm1flow/emulator.hpp>
#include <tm1flow/tm1flow.hpp>

namespace asio = boost::asio;

asio::awaitable<void> print_revenue(tm1flow::client& tm1) {
  auto cells = co_await tm1.query(
      "SELECT [Region].[All Regions].Children ON 0 FROM [Sales] "
      "WHERE ([Version].[Actual], [Period].[2024], [Product].[All Products], [Measure].[Revenue])");
  const std::size_t region = 2;  // Columns are in the cube's order.
  while (auto batch = co_await cells.next()) {
    for (std::size_t row = 0; row < batch->size(); ++row) {
      std::cout << batch->element(row, region) << ": " << batch->number(row) << '\n';
    }
  }
}

asio::awaitable<bool> export_months(tm1flow::client& tm1, std::filesystem::path directory) {
  tm1flow::export_job job;
  job.param_set_mdx_list = {"{[Period].[2024].Children}"};
  job.data_mdx_template =
      "SELECT [Measure].Members ON 0, [Region].Members * [Product].Members ON 1 "
      "FROM [Sales] WHERE ([Version].[Actual], [Period].[$Period])";
  job.skip_zeros = true;
  job.max_workers = 12;
  job.target_csv_output_dir = directory;

  const tm1flow::report done = co_await tm1flow::run(tm1, job);
  for (const tm1flow::slice_report& slice : done.slices) {
    if (slice.error) std::cerr << slice.file << ": " << slice.error->what() << '\n';
  }
  std::cout << done.cells_written() << " cells in " << done.slices.size() << " files\n";
  co_return done.succeeded();
}

asio::awaitable<bool> work(tm1flow::client_config config, std::filesystem::path directory) {
  tm1flow::client tm1(co_await asio::this_coro::executor, config);
  co_await print_revenue(tm1);
  const bool succeeded = co_await export_months(tm1, directory);
  co_await tm1.close();
  co_return succeeded;
}

int main(int argc, char** argv) {
  try {
    tm1flow::emulator::server server;
    server.load_sample_model();

    tm1flow::client_config config;
    config.base_url = server.base_url();
    config.user = "admin";
    config.password = "apple";

    asio::io_context io;
    auto succeeded = asio::co_spawn(io, work(config, argc > 1 ? argv[1] : "exports"), asio::use_future);
    io.run();
    return succeeded.get() ? 0 : 1;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
