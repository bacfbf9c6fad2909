#include <algorithm>
#include <iostream>

#include <tm1flow/job_file.hpp>

#include "base/failure.hpp"
#include "cli/folded_comments.hpp"
#include "cli/runtime.hpp"
#include "cli/yaml.hpp"
#include "os/system.hpp"
#include "text/encoding.hpp"
#include "text/wording.hpp"

namespace tm1flow::cli {
namespace {

constexpr std::size_t max_failures_shown = 20;

job_file parse_job_text(const std::string& yaml, const std::filesystem::path& directory) {
  job_file file = parse_job(parse_yaml(yaml), directory);
  refuse_folded_comments(file.job.data_mdx, yaml);
  refuse_folded_comments(file.job.data_mdx_template, yaml);
  for (const std::string& set : file.job.param_set_mdx_list) refuse_folded_comments(set, yaml);
  return file;
}

job_file load_job(const std::filesystem::path& file) {
  const std::string bytes = using_argument([&] { return os::read_small_file(file); });
  return checking(file.string(), [&] { return parse_job_text(text::decode(bytes), file.parent_path()); });
}

// If this run is killed, the last one's report must not pass for its own.
void save_unfinished(report started, const std::string& file) {
  started.error = error(errc::outcome_unknown, "the run has started and has not ended");
  using_argument([&] { save(started, file); }, "--report: ");
}

boost::asio::awaitable<void> run_into(client& tm1, const export_job& job, report& done) {
  done = co_await run(tm1, job);
}

void print_failures(const report& done) {
  std::size_t failures = 0;
  for (const slice_report& slice : done.slices) {
    if (!slice.error || slice.status == run_status::cancelled || ++failures > max_failures_shown) continue;
    std::string name;
    for (const auto& parameter : slice.parameters) {
      name += parameter.first + '=' + text::quote(parameter.second) + ' ';
    }
    complain(name + std::string(to_string(slice.status)) + ": " + slice.error->what());
  }
  if (failures > max_failures_shown) {
    complain(std::to_string(failures - max_failures_shown) + " more slices failed; --report lists them all");
  }
}

void print_summary(const report& done, const export_job& job) {
  if (done.slices.empty()) complain("warning: a set of param_set_mdx_list is empty, so there are no slices");
  std::string outcomes;
  for (const run_status status :
       {run_status::failed, run_status::unknown, run_status::cancelled, run_status::skipped}) {
    const auto count = std::ranges::count(done.slices, status, &slice_report::status);
    if (count > 0) outcomes += ", " + std::to_string(count) + ' ' + std::string(to_string(status));
  }
  std::cout << std::ranges::count(done.slices, run_status::succeeded, &slice_report::status) << " of "
            << done.slices.size() << " slices succeeded" << outcomes << ". Wrote " << done.cells_written()
            << " cells to " << job.target_csv_output_dir.string() << " in "
            << text::seconds_text(done.elapsed) << ".\n";
}

}  // namespace

exit_code run_job(const run_arguments& arguments) {
  report done;
  done.started = std::chrono::system_clock::now();
  if (!arguments.report.empty()) save_unfinished(done, arguments.report);
  try {
    const job_file file = load_job(arguments.job);
    client_config config = load_config(arguments.config, file.instance);
    config.max_in_flight = file.job.max_workers;
    with_client(std::move(config), [&](client& tm1) { return run_into(tm1, file.job, done); });
    print_failures(done);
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
