#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <tm1flow/report.hpp>

#include "jobs/job_keys.hpp"
#include "os/system.hpp"
#include "text/numbers.hpp"

namespace tm1flow {
namespace json = boost::json;
namespace {

constexpr int report_format_version = 1;

std::string utc_text(std::chrono::system_clock::time_point time) {
  using namespace std::chrono;
  const auto midnight = floor<days>(time);
  const year_month_day date(midnight);
  const hh_mm_ss clock(floor<milliseconds>(time - midnight));
  std::array<char, 96> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%03dZ", int{date.year()},
                unsigned{date.month()}, unsigned{date.day()}, static_cast<int>(clock.hours().count()),
                static_cast<int>(clock.minutes().count()), static_cast<int>(clock.seconds().count()),
                static_cast<int>(clock.subseconds().count()));
  return text.data();
}

// Boost.JSON would write 1250.75 as 1.25075E3, and a sum that has overflowed as something that is not JSON.
std::string fields_text(const json::object& fields) {
  std::string text;
  for (const auto& field : fields) {
    text += (text.empty() ? "" : ",") + json::serialize(field.key()) + ':';
    if (const double* number = field.value().if_double()) {
      text += std::isfinite(*number) ? text::number_text(*number) : "null";
    } else {
      text += json::serialize(field.value());
    }
  }
  return text;
}

json::value error_json(const std::optional<error>& failure) {
  if (!failure) return nullptr;
  return json::object{{"code", to_string(failure->code())},
                      {"message", failure->what()},
                      {"http_status", failure->http_status()},
                      {"server_text", failure->server_text()},
                      {"may_have_taken_effect", failure->may_have_taken_effect()}};
}

json::object slice_json(const slice_report& slice) {
  return {{"parameters", jobs::object_of(slice.parameters)},
          {"status", to_string(slice.status)},
          {"started", slice.attempts > 0 ? json::value(utc_text(slice.started)) : json::value()},
          {"seconds", slice.elapsed.count()},
          {"attempts", slice.attempts},
          {"cells_read", slice.cells_read},
          {"cells_repeated", slice.cells_repeated},
          {"cells_mapped", slice.cells_mapped},
          {"cells_merged", slice.cells_merged},
          {"cells_rejected", slice.cells_rejected},
          {"cells_written", slice.cells_written},
          {"sum_read", slice.sum_read},
          {"sum_mapped", slice.sum_mapped},
          {"sum_merged", slice.sum_merged},
          {"sum_rejected", slice.sum_rejected},
          {"sum_written", slice.sum_written},
          {"file", slice.file.string()},
          {"unwritten_file", slice.unwritten_file.string()},
          {"error", error_json(slice.error)}};
}

}  // namespace

std::string_view to_string(run_status status) {
  switch (status) {
    case run_status::succeeded:
      return "succeeded";
    case run_status::failed:
      return "failed";
    case run_status::partial:
      return "partial";
    case run_status::cancelled:
      return "cancelled";
    case run_status::skipped:
      return "skipped";
    case run_status::unknown:
      break;
  }
  return "unknown";
}

run_status status_after(const error& failure) {
  if (failure.code() == errc::outcome_unknown) return run_status::unknown;
  if (failure.code() == errc::partly_written) return run_status::partial;
  return failure.code() == errc::cancelled ? run_status::cancelled : run_status::failed;
}

run_status report::status() const {
  for (const run_status worst : {run_status::unknown, run_status::partial, run_status::failed,
                                 run_status::cancelled, run_status::skipped}) {
    if (error && status_after(*error) == worst) return worst;
    if (std::ranges::count(slices, worst, &slice_report::status) > 0) return worst;
  }
  return run_status::succeeded;
}

std::uint64_t report::cells_written() const {
  std::uint64_t cells = 0;
  for (const slice_report& slice : slices) cells += slice.cells_written;
  return cells;
}

std::string to_json(const report& done) {
  std::string text = '{' + fields_text({{"version", report_format_version},
                                        {"status", to_string(done.status())},
                                        {"started", utc_text(done.started)},
                                        {"seconds", done.elapsed.count()},
                                        {"cells_written", done.cells_written()},
                                        {"source_cells_cleared", done.source_cells_cleared},
                                        {"rejects_file", done.rejects_file.string()},
                                        {"warnings", json::array(done.warnings.begin(), done.warnings.end())},
                                        {"error", error_json(done.error)}});
  // A line for each slice, which suits grep and needs no tree of them all.
  text += R"(,"slices":[)";
  for (const slice_report& slice : done.slices) {
    text += (text.ends_with('[') ? "\n{" : ",\n{") + fields_text(slice_json(slice)) + '}';
  }
  return text + "\n]}\n";
}

void save(const report& done, const std::filesystem::path& file) {
  os::write_file(file, to_json(done));
}

}  // namespace tm1flow
