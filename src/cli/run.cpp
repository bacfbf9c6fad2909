#include <algorithm>
#include <chrono>
#include <iostream>
#include <utility>
#include <variant>

#include <tm1flow/job_file.hpp>

#include "base/failure.hpp"
#include "cli/job_loading.hpp"
#include "cli/runtime.hpp"
#include "text/wording.hpp"

namespace tm1flow::cli {
namespace {

constexpr std::size_t max_failures_shown = 20;

// If this run is killed, the last one's report must not pass for its own.
void save_unfinished(report started, const std::string& file) {
  started.error = error(errc::outcome_unknown, "the run has started and has not ended");
  using_argument([&] { save(started, file); }, "--report: ");
}

boost::asio::awaitable<void> run_into(std::span<client> clients, const any_job& job, report& done) {
  done = co_await run(clients.front(), clients.back(), job);
}

void print_failures(const report& done) {
  std::size_t failures = 0;
  std::string_view last;
  for (const slice_report& slice : done.slices) {
    if (!slice.error || slice.status == run_status::cancelled || slice.status == run_status::skipped) {
      continue;
    }
    // The slices of a commit group fail together.
    const bool is_shared = slice.error->code() == errc::bad_data || !slice.unwritten_file.empty();
    if ((std::exchange(last, slice.error->what()) == slice.error->what() && is_shared) ||
        ++failures > max_failures_shown) {
      continue;
    }
    const std::string saved =
        slice.unwritten_file.empty() ? "" : "\nIts cells are in " + slice.unwritten_file.string();
    complain(label_of(slice.parameters) + std::string(to_string(slice.status)) + ": " + slice.error->what() +
             saved);
  }
  if (failures > max_failures_shown) {
    complain(std::to_string(failures - max_failures_shown) + " more slices failed; --report lists them all");
  }
}

std::string target_of(const any_job& job) {
  if (const auto* const exported = std::get_if<export_job>(&job)) {
    return exported->target_csv_output_dir.string();
  }
  const auto* const imported = std::get_if<import_job>(&job);
  const std::string& cube =
      imported != nullptr ? imported->target_cube_name : std::get<copy_job>(job).target_cube_name;
  return cube.empty() ? "the cube" : text::quote(cube);
}

void print_summary(const report& done, const any_job& job) {
  std::string outcomes;
  for (const run_status status : {run_status::failed, run_status::partial, run_status::unknown,
                                  run_status::cancelled, run_status::skipped}) {
    const auto count = std::ranges::count(done.slices, status, &slice_report::status);
    if (count > 0) outcomes += ", " + std::to_string(count) + ' ' + std::string(to_string(status));
  }
  std::cout << std::ranges::count(done.slices, run_status::succeeded, &slice_report::status) << " of "
            << done.slices.size() << " slices succeeded" << outcomes << ". Wrote " << done.cells_written()
            << " cells to " << printable(target_of(job)) << " in " << text::seconds_text(done.elapsed)
            << ".\n";

  std::uint64_t merged = 0;
  std::uint64_t rejected = 0;
  for (const slice_report& slice : done.slices) {
    merged += slice.cells_merged;
    if (slice.status == run_status::succeeded) rejected += slice.cells_rejected;
  }
  if (merged > 0) {
    std::cout << "Merged " << text::counted(merged, "row") << " into the cells of other rows.\n";
  }
  if (rejected > 0) {
    std::cout << "Rejected " << text::counted(rejected, "row") << ": " << done.rejects_file.string() << '\n';
  }
  if (done.source_cells_cleared > 0) {
    std::cout << "Cleared " << text::counted(done.source_cells_cleared, "source cell") << ".\n";
  }
}

}  // namespace

exit_code run_job(const run_arguments& arguments) {
  report done;
  done.started = std::chrono::system_clock::now();
  if (!arguments.report.empty()) save_unfinished(done, arguments.report);
  try {
    const job_file file = load_job(arguments.job);
    with_clients(load_configs(arguments.config, file),
                 [&](std::span<client> clients) { return run_into(clients, file.job, done); });
    done.warnings.insert(done.warnings.begin(), file.warnings.begin(), file.warnings.end());
    for (const std::string& warning : done.warnings) complain("warning: " + warning);
    print_failures(done);
    if (done.error) complain(done.error->what());
    print_summary(done, file.job);
  } catch (const std::exception&) {
    done.error = current_error();
    done.elapsed = std::chrono::system_clock::now() - done.started;
    complain(done.error->what());
  }
  if (!arguments.report.empty()) save(done, arguments.report);
  if (done.error) return exit_code_for(*done.error);
  return done.succeeded() ? succeeded : failed;
}

}  // namespace tm1flow::cli
