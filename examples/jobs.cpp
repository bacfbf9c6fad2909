// Streams a query, and runs the jobs of examples/jobs from C++, against the emulator.
// Usage: example_jobs [IMPORT_DIRECTORY [EXPORT_DIRECTORY]]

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

tm1flow::export_job export_months(const std::filesystem::path& directory) {
  tm1flow::export_job job;
  job.param_set_mdx_list = {"{[Period].[2024].Children}"};
  job.data_mdx_template =
      "SELECT [Measure].Members ON 0, [Region].Members * [Product].Members ON 1 "
      "FROM [Sales] WHERE ([Version].[Actual], [Period].[$Period])";
  job.skip_zeros = true;
  job.skip_consolidated_cells = true;
  job.use_blob = true;
  job.max_workers = 12;
  job.target_csv_output_dir = directory;
  job.delimiter = ';';
  job.decimal = ',';
  return job;
}

tm1flow::import_job import_regions(const std::filesystem::path& directory) {
  tm1flow::import_job job;
  job.target_cube_name = "Sales";
  job.source_directory = directory;
  job.source_csv_file_name = "${Region}_Sales.csv";
  job.param_set_mdx_list = {"{[Region].[US], [Region].[EU], [Region].[AP]}"};
  job.clear_param_templates = {"{[Version].[Plan]}", "{[Region].[$Region]}"};
  job.max_workers = 3;
  return job;
}

tm1flow::copy_job archive_versions() {
  tm1flow::copy_job job;
  job.param_set_mdx_list = {"{[Version].[Actual], [Version].[Plan]}"};
  job.data_mdx_template =
      "SELECT [Measure].Members ON 0, [Period].Members * [Region].Members * [Product].Members ON 1 "
      "FROM [Sales] WHERE ([Version].[$Version])";
  job.skip_zeros = true;
  job.skip_consolidated_cells = true;
  job.target_cube_name = "Sales Archive";
  job.clear_param_templates = {"{[Version].[$Version]}"};
  job.verify = true;
  job.max_workers = 2;
  return job;
}

bool print_outcome(const tm1flow::report& done) {
  for (const tm1flow::slice_report& slice : done.slices) {
    if (slice.error) std::cerr << slice.parameters.front().second << ": " << slice.error->what() << '\n';
  }
  std::cout << done.cells_written() << " cells in " << done.slices.size() << " slices\n";
  return done.succeeded();
}

asio::awaitable<bool> work(tm1flow::client_config config, std::filesystem::path imports,
                           std::filesystem::path exports) {
  tm1flow::client tm1(co_await asio::this_coro::executor, config);
  co_await print_revenue(tm1);
  const tm1flow::report exported = co_await tm1flow::run(tm1, export_months(exports));
  const tm1flow::report imported = co_await tm1flow::run(tm1, import_regions(imports));
  const tm1flow::report copied = co_await tm1flow::run(tm1, archive_versions());
  co_await tm1.close();
  co_return print_outcome(exported) && print_outcome(imported) && print_outcome(copied);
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
    auto succeeded = asio::co_spawn(
        io, work(config, argc > 1 ? argv[1] : "examples/jobs/imports", argc > 2 ? argv[2] : "exports"),
        asio::use_future);
    io.run();
    return succeeded.get() ? 0 : 1;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
