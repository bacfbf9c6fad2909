#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>

#include <tm1flow/emulator.hpp>
#include <tm1flow/job_file.hpp>

#include "support/files.hpp"

namespace tm1flow {
std::ostream& operator<<(std::ostream& out, run_status status);
}

namespace tm1flow::test {

using namespace std::chrono_literals;
using emulator::fault;

/// A call in progress.
template <class Result>
struct pending {
  Result get() { return result.get(); }

  std::future<Result> result;
  std::function<void()> cancel;
};

/// An emulator with the sample model, and a client on three threads of its own. Calls block unless they start
/// with `start`, so that tests read from top to bottom.
class harness {
 public:
  explicit harness(const emulator::options& options = emulator::options(), bool with_sample = true);
  harness(const harness&) = delete;
  harness& operator=(const harness&) = delete;
  ~harness();

  /// Made from `config` on first use.
  client& tm1();
  void close();
  void destroy_client();

  pending<rest_reply> start(const rest_request& request);
  /// A copy writes to the client of `target`, if there is one.
  pending<report> start(const any_job& job, harness* target = nullptr);
  job_plan plan(const any_job& job);
  pending<std::optional<cell_stream>> start_query(const std::string& mdx, const query_options& options = {});
  pending<std::optional<cell_batch>> start_next(cell_stream& cells);
  pending<bool> start_close();

  rest_reply send(const rest_request& request) { return start(request).get(); }
  report run(const any_job& job) { return start(job).get(); }
  /// The whole result as CSV.
  std::string query(const std::string& mdx, const query_options& options = {});

  /// The twelve months of 2024, into `output()`.
  export_job monthly_export() const;
  std::filesystem::path output() const { return folder / "out"; }

  /// Applies `what` to the next `times` requests whose head or body holds `text`.
  void inject(std::string text, fault what, std::size_t times = 1);
  /// Starts to keep the heads and bodies of requests.
  void record();
  /// Those that hold `text`.
  lines recorded(std::string_view text);

  /// No cellset, member set, async result, view, file, upload or running work.
  boost::test_tools::assertion_result server_is_clean() const;

  scratch_folder folder;
  emulator::server server;
  client_config config;

 private:
  struct runtime;
  template <class Result>
  pending<Result> spawn(boost::asio::awaitable<Result> call);

  std::unique_ptr<runtime> runtime_;
  std::mutex mutex_;
  lines requests_;
};

/// Polls until `condition` holds. The limit only keeps a broken test from hanging.
void wait_until(const std::function<bool()>& condition);

bool holds(const emulator::request& request, std::string_view text);

/// A whole response, for `fault::kind::raw_reply`.
fault reply_with(const std::string& status_and_headers, const std::string& body = {});

/// For a slice of `monthly_export`.
inline const fault cut_among_the_cells{fault::kind::cut_body, 25'000};
inline const rest_request get_version("GET", "Configuration/ProductVersion/$value");
inline const std::string one_cell = "SELECT {[Measure].[Units]} ON 0 FROM [Sales]";
/// Text that only a request for a query's cells holds.
inline const std::string any_query = "/ExecuteMDX?";

}  // namespace tm1flow::test
