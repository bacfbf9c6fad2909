#include "emulator/resources/execution.hpp"

#include <array>
#include <chrono>
#include <utility>

namespace tm1flow::emulator::resources {
namespace {

std::string new_log_timestamp(environment& server) {
  using namespace std::chrono;
  const auto now = floor<seconds>(system_clock::now());
  const year_month_day date = floor<days>(now);
  const hh_mm_ss time(now - sys_days(date));
  std::int64_t digits = static_cast<int>(date.year());
  for (const std::int64_t part :
       std::array<std::int64_t, 5>{static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                                   time.hours().count(), time.minutes().count(), time.seconds().count()}) {
    digits = digits * 100 + part;
  }
  // Of one length, so that names sort by age.
  return std::to_string(digits) + '_' + std::to_string(10'000'000 + ++server.last_log);
}

class execution {
 public:
  execution(call c, std::vector<planned_run> runs, bool single_commit, run_reporter report)
      : call_(std::move(c)),
        runs_(std::move(runs)),
        single_commit_(single_commit),
        report_(std::move(report)) {}

  progress advance() {
    if (runs_.empty()) return report_(call_, ti::status::completed, nullptr);
    if (!run_) start_run();
    if (!run_->outcome()) {
      const pause taken = price(run_->advance());
      if (!run_->outcome() || (taken.work + taken.idle).count() > 0) return taken;
    }
    return end_run();
  }

 private:
  void start_run() {
    environment& server = call_.server;
    session& caller = call_.caller;
    if (!changes_) changes_.emplace(server.database);
    run_.emplace(
        *runs_[next_].process, runs_[next_].arguments,
        ti::host{server.settings, *changes_, server.files, caller.login.user, caller.active_sandbox.get(),
                 [&caller](const std::string& name) { caller.active_sandbox.set(name); }, has_restarted_});
  }

  pause price(const ti::effort& done) const {
    const environment& server = call_.server;
    return {server.cost(&server_model::statement, done.statements) +
                server.cost(&server_model::cell_read_by_process, done.cells_read) +
                server.cost(&server_model::cell_write_by_statement, done.cells_written_by_statement) +
                server.cost(&server_model::cell_write_by_file, done.cells_written_by_record),
            done.sleep};
  }

  progress end_run() {
    ti::status outcome = *run_->outcome();
    std::string log = run_->log();
    run_.reset();
    const model::process& process = *runs_[next_++].process;
    if (ti::commits(outcome) && (next_ == runs_.size() || !single_commit_)) {
      if (call_.server.settings.restart_processes && !std::exchange(has_restarted_, true)) {
        changes_.reset();
        next_ = first_uncommitted_;
        return pause();
      }
      try {
        commit();
      } catch (const refusal& cause) {
        outcome = ti::status::aborted;
        log.append("Error: ").append(cause.what()).append("\r\n");
      }
    }
    const model::file* file = write_log(process, outcome, std::move(log));
    if (ti::commits(outcome) && next_ < runs_.size()) return pause();
    return report_(call_, outcome, file);
  }

  void commit() {
    changes_->commit();
    changes_.reset();
    first_uncommitted_ = next_;
    has_restarted_ = false;
  }

  const model::file* write_log(const model::process& process, ti::status outcome, std::string text) const {
    if (call_.scope->is_v11() && (text.empty() || outcome == ti::status::rollback_called)) return nullptr;
    const model::file log{log_path(new_log_timestamp(call_.server), process.name),
                          std::make_shared<const std::string>(std::move(text))};
    call_.server.files.write(log);
    return call_.scope->keep(log);
  }

  call call_;
  std::vector<planned_run> runs_;
  bool single_commit_;
  run_reporter report_;
  std::size_t next_ = 0;
  std::size_t first_uncommitted_ = 0;
  bool has_restarted_ = false;
  std::optional<model::transaction> changes_;
  std::optional<ti::run> run_;
};

}  // namespace

task execute_processes(const call& c, std::vector<planned_run> runs, bool single_commit,
                       run_reporter report) {
  return [running = std::make_shared<execution>(c, std::move(runs), single_commit, std::move(report))] {
    return running->advance();
  };
}

http::response report_only_aborts(const call& /*c*/, ti::status outcome, const model::file* log) {
  if (outcome == ti::status::aborted) throw bad_request("ProcessAborted: " + *log->content);
  return {};
}

}  // namespace tm1flow::emulator::resources
