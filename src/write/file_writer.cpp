#include <algorithm>
#include <stop_token>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "rest/server_file.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"
#include "write/loader.hpp"
#include "write/writers.hpp"

namespace tm1flow::write {
namespace {

constexpr std::uint64_t cells_in_one_go = 1 << 18;

class file_writer {
 public:
  file_writer(destination& target, const unit& cells, std::stop_token stop)
      : target_(target),
        unit_(cells),
        stop_(std::move(stop)),
        file_(target.tm1, *target.files),
        refusals_(target.tm1, *target.files) {}

  awaitable<outcome> run() {
    co_await async::finally(write(), clean_up());
    co_return std::move(outcome_);
  }

 private:
  awaitable<void> write() {
    co_await upload();
    if (records_ == 0 && unit_.clears.empty()) co_return;
    const bool lists_refusals = records_ > 0 && (target_.cube.shows_rules || unit_.skips_refused);
    if (lists_refusals) co_await refusals_.create(stop_);
    const std::string refusals_name = lists_refusals ? refusals_.name_in_process() : "";
    rest::unbound_process process;
    co_await async::offload(target_.tm1.workers, [&] {
      process = loader_process(target_, unit_, file_.name_in_process(), records_, refusals_name);
    });
    const rest::process_result result = co_await load(process);

    if (!result.is_success() && !result.is_rolled_back()) {
      throw error(errc::partly_written, "some cells were committed: " + result.describe(), 0, result.log)
          .after_sending();
    }
    if (result.is_rolled_back() && result.follows_lost_attempt) {
      throw unknown(error(errc::server,
                          "the reply to the load was lost, and when it was sent again " + result.describe()));
    }
    // With refusals skipped, this is what must be known of a load that has been committed.
    if (lists_refusals && result.is_success() == unit_.skips_refused) {
      co_await read_refusals(result.is_success());
    }
    if (result.is_success()) co_return;
    co_await async::offload(target_.tm1.workers, [&] { fail_rolled_back(result); });
  }

  [[noreturn]] void fail_rolled_back(const rest::process_result& result) {
    if (!outcome_.refused.empty()) fail_refused(target_.cube, unit_, outcome_.refused);
    // The log counts the records of a file that the user has never seen.
    constexpr std::string_view mark = "Data Source line (";
    if (const std::size_t start = result.log.find(mark); start != std::string::npos) {
      const std::string_view rest = std::string_view(result.log).substr(start + mark.size());
      const auto line = text::parse_number<std::uint64_t>(rest.substr(0, rest.find(')')));
      if (line) note_refused({*line - 1});
    }
    if (!outcome_.refused.empty()) fail_refused(target_.cube, unit_, outcome_.refused, result.describe());
    throw error(errc::server, "nothing was written: " + result.describe(), 0, result.log);
  }

  awaitable<void> upload() {
    stage::spool content(target_.space);
    std::optional<loader_file> records;
    std::optional<stage::merged_cells> cells;
    for (bool more = true; more; async::throw_if_stopped(stop_)) {
      co_await async::offload(target_.tm1.workers, [&] {
        if (!cells) cells.emplace(unit_.format, unit_.rows, unit_.rules);
        if (!records) records.emplace(target_, content);
        more = add_records(*cells, *records);
      });
    }
    outcome_.figures = cells->figures();
    cells.reset();
    records_ = records->records();
    records.reset();
    if (records_ > 0) co_await file_.upload(content, stop_);
  }

  /// False at the end.
  bool add_records(stage::merged_cells& cells, loader_file& records) const {
    for (const std::uint64_t enough = cells.number() + 1 + cells_in_one_go; cells.number() + 1 < enough;) {
      const auto rows = cells.next_plain_rows();
      records.add_plain_rows(unit_.format, rows);
      if (!rows.empty()) continue;
      if (!cells.next()) {
        records.seal();
        return false;
      }
      if (unit_.needs_writing(target_.cube, cells)) records.add(cells.ids(), cells.content());
    }
    return true;
  }

  static error unknown(const error& cause) {
    if (cause.code() == errc::outcome_unknown) return cause;
    return error(errc::outcome_unknown, std::string(cause.what()) + ". The load may have been committed",
                 cause.http_status(), std::string(cause.server_text()))
        .after_sending();
  }

  awaitable<rest::process_result> load(const rest::unbound_process& process) {
    try {
      co_return co_await rest::run(target_.tm1, process, stop_);
    } catch (const error& failure) {
      if (failure.may_have_taken_effect()) throw unknown(failure);
      throw;
    }
  }

  awaitable<void> download_refusals(std::string& lines, std::stop_token stop) {
    lines.clear();
    co_await refusals_.download([&](std::string_view piece) { lines += piece; }, stop);
  }

  awaitable<void> read_refusals(bool is_committed) {
    session::pool& sessions = target_.tm1.sessions;
    const async::grace_period patience(sessions.strand(), stop_, sessions.config().cleanup_timeout);
    std::string lines;
    try {
      co_await sessions.retry([&] { return download_refusals(lines, patience.token()); }, patience.token());
      co_await async::offload(target_.tm1.workers, [&] { parse_refusals(lines); });
    } catch (const error& failure) {
      if (!is_committed) throw;
      throw error(
          errc::partly_written,
          std::string("the load was committed, but which cells it skipped is not known: ") + failure.what())
          .after_sending();
    }
  }

  void parse_refusals(std::string_view lines) {
    constexpr std::string_view digits = "0123456789";
    std::vector<std::uint64_t> records;
    for (std::size_t start = lines.find_first_of(digits); start != std::string_view::npos;
         start = lines.find_first_of(digits)) {
      lines.remove_prefix(start);
      const std::string_view number = lines.substr(0, lines.find_first_not_of(digits));
      records.push_back(text::parse_number<std::uint64_t>(number).value_or(records_));
      lines.remove_prefix(number.size());
    }
    // A process that was restarted has listed them twice.
    std::ranges::sort(records);
    records.erase(std::ranges::unique(records).begin(), records.end());
    note_refused(records);
  }

  void note_refused(const std::vector<std::uint64_t>& records) {
    std::uint64_t record = 0;
    for (stage::merged_cells cells = unit_.cells();
         outcome_.refused.size() < records.size() && cells.next();) {
      if (!unit_.needs_writing(target_.cube, cells)) continue;
      if (record++ == records[outcome_.refused.size()]) outcome_.refused.push_back(cells.number());
    }
  }

  awaitable<void> clean_up() {
    co_await file_.remove();
    co_await refusals_.remove();
  }

  destination& target_;
  const unit& unit_;
  std::stop_token stop_;
  rest::server_file file_;
  rest::server_file refusals_;
  std::uint64_t records_ = 0;
  outcome outcome_;
};

}  // namespace

awaitable<outcome> write_by_file(destination& target, const unit& cells, std::stop_token stop) {
  file_writer writer(target, cells, std::move(stop));
  co_return co_await writer.run();
}

}  // namespace tm1flow::write
