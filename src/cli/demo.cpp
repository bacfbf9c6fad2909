#include <fstream>
#include <iostream>

#include "base/failure.hpp"
#include "cli/commands.hpp"
#include "os/system.hpp"

namespace tm1flow::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view marker = "# Written by tm1flow demo.\n";

/// Those of examples/jobs.
constexpr std::pair<std::string_view, std::string_view> example_files[] = {
#include <filesystem>
#include <utility>

#include "demo_files.inc"
};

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
  const std::string config = (folder / "config.ini").string();
  write_and_show(config, "[demo]\naddress=127.0.0.1\nport=" + std::to_string(server.port()) +
                             "\nssl=False\nuser=admin\npassword=apple\n");
  for (const auto& file : example_files) {
    if (file.first.ends_with(".csv") && !fs::exists(folder / file.first)) {
      os::write_file(folder / file.first, file.second);
    }
  }
  for (const auto& file : example_files) {
    if (!file.first.ends_with(".yaml")) continue;
    const fs::path job = folder / file.first;
    const run_arguments arguments{job.string(), config, (folder / job.stem()).string() + "-report.json"};
    write_and_show(job, file.second);
    std::cout << "$ tm1flow run " << arguments.job << " --config " << config << " --report "
              << arguments.report << '\n';
    if (const exit_code result = run_job(arguments); result != succeeded) return result;
    if (job.stem() == "export") show_start_of(folder / "exports" / "Sales_2024-01.csv");
    std::cout << '\n';
  }

  std::cout << "To try changes to a job, start `tm1flow serve --port " << server.port()
            << "` and run it again.\n";
  return succeeded;
}

}  // namespace tm1flow::cli
