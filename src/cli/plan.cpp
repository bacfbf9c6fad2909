#include <algorithm>
#include <iostream>

#include "cli/job_loading.hpp"
#include "cli/runtime.hpp"
#include "text/wording.hpp"

namespace tm1flow::cli {
namespace {

boost::asio::awaitable<void> plan_into(std::span<client> clients, const any_job& job, job_plan& planned) {
  planned = co_await plan(clients.front(), clients.back(), job);
}

std::string text_of(const clear_area& area) {
  constexpr std::size_t most_shown = 6;
  std::string shown;
  for (const clear_area::part& part : area.parts) {
    std::vector<std::string> elements = part.elements;
    elements.resize(std::min(elements.size(), most_shown));
    shown +=
        part.dimension + ' ' + text::quote_all(elements) +
        (part.leaves > most_shown ? " and " + std::to_string(part.leaves - most_shown) + " more; " : "; ");
  }
  return shown + "all leaves of other dimensions";
}

std::string way_of(data_path path) {
  return path == data_path::csv    ? "as CSV"
         : path == data_path::rest ? "by REST"
                                   : "through a file on the server";
}

void print_line(const std::string& line) {
  std::cout << printable(line) << '\n';
}

void print_slice(const job_plan& planned, std::size_t number) {
  const slice_plan& slice = planned.slices[number];
  const bool shares_groups = planned.groups < planned.slices.size();
  print_line(
      std::string(text::trim("Slice " + std::to_string(number + 1) + ": " + label_of(slice.parameters) +
                             (shares_groups ? "(group " + std::to_string(slice.group + 1) + ')' : ""))));
  if (!slice.file.empty()) {
    print_line((planned.read_path == data_path::csv ? "  reads   " : "  writes  ") + slice.file.string());
  }
  if (slice.clear) print_line("  clears  " + text_of(*slice.clear));
  if (!slice.problem.empty()) print_line("  fails   " + slice.problem);
}

void print_plan(const job_plan& planned) {
  print_line("Reads " + way_of(planned.read_path) + ", and writes " +
             (planned.target_cube.empty() ? "" : text::quote(planned.target_cube) + ' ') +
             way_of(planned.write_path) + '.');
  print_line(
      text::counted(planned.slices.size(), "slice") +
      (planned.target_cube.empty() ? "." : " in " + text::counted(planned.groups, "commit group") + '.'));
  for (const std::string& collision : planned.collisions) {
    print_line("Slices are committed together because " + collision + '.');
  }
  if (planned.clear) print_line("The job clears " + text_of(*planned.clear) + '.');
  for (std::size_t number = 0; number < planned.slices.size(); ++number) print_slice(planned, number);
}

}  // namespace

exit_code plan_job(const plan_arguments& arguments) {
  const job_file file = load_job(arguments.job);
  job_plan planned;
  with_clients(load_configs(arguments.config, file),
               [&](std::span<client> clients) { return plan_into(clients, file.job, planned); });
  planned.warnings.insert(planned.warnings.begin(), file.warnings.begin(), file.warnings.end());
  for (const std::string& warning : planned.warnings) complain("warning: " + warning);
  if (arguments.json) {
    std::cout << to_json(planned);
  } else {
    print_plan(planned);
  }
  const bool has_problem =
      std::ranges::any_of(planned.slices, [](const slice_plan& slice) { return !slice.problem.empty(); });
  return has_problem ? failed : succeeded;
}

}  // namespace tm1flow::cli
