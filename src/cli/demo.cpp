#include <fstream>
#include <iostream>

#include "base/failure.hpp"
#include "cli/commands.hpp"
#include "os/system.hpp"

namespace tm1flow::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view marker = "# Written by tm1flow demo.\n";

constexpr std::string_view export_job_text = R"(job: export
instance: demo
param_set_mdx_list: ["{[Period].[Period].[2024].Children}"]
data_mdx_template: |
  SELECT {[Measure].[Measure].Members} ON COLUMNS,
         {[Region].[Region].Members} * {[Product].[Product].Members} ON ROWS
  FROM [Sales]
  WHERE ([Version].[Version].[Actual], [Period].[Period].[$Period])
skip_zeros: true
skip_consolidated_cells: true
max_workers: 8
target_csv_output_dir: exports
)";

void write_and_show(const fs::path& file, std::string_view text) {
  if (fs::exists(file) && !os::read_small_file(file).starts_with(marker)) {
    refuse(file.string() + " is not the demo's own; choose another --directory");
  }
  os::write_file(file, std::string(marker).append(text));
  std::cout << "--- " << file.string() << '\n' << text << '\n';
}

void show_start_of(const fs::path& file) {
  std::cout << "\n--- " << file.string() << '\n';
  std::ifstream lines(file);
  std::string line;
  for (int shown = 0; shown < 6 && std::getline(lines, line); ++shown) std::cout << line << '\n';
  std::cout << "...\n";
}

}  // namespace

exit_code demo(const std::string& directory) {
  emulator::server server;
  server.load_sample_model();
  std::cout << "The emulator is serving its sample model at " << server.base_url() << ".\n\n";

  const fs::path folder(directory);
  const run_arguments arguments{(folder / "export.yaml").string(), (folder / "config.ini").string(),
                                (folder / "report.json").string()};
  write_and_show(arguments.config, "[demo]\naddress=127.0.0.1\nport=" + std::to_string(server.port()) +
                                       "\nssl=False\nuser=admin\npassword=apple\n");
  write_and_show(arguments.job, export_job_text);

  const std::string command = "tm1flow run " + arguments.job + " --config " + arguments.config;
  std::cout << "$ " << command << " --report " << arguments.report << '\n';
  const exit_code result = run_job(arguments);
  if (result != succeeded) return result;
  show_start_of(folder / "exports" / "Sales_2024-01.csv");
  std::cout << "\nTo try changes to the job, start `tm1flow serve --port " << server.port()
            << "` and run it again.\n";
  return succeeded;
}

}  // namespace tm1flow::cli
