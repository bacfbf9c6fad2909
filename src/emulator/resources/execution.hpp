#pragma once

#include <functional>
#include <vector>

#include "emulator/resources/operation.hpp"
#include "emulator/ti/run.hpp"

namespace tm1flow::emulator::resources {

struct planned_run {
  /// Kept alive by the call's scope.
  const model::process* process;
  std::vector<model::argument> arguments;
};

/// Makes the reply from the status and the log, if any, of the last process that ran.
using run_reporter = std::function<http::response(const call&, ti::status, const model::file* log)>;

/// Runs processes one after another, until one is rolled back. With `single_commit` they share a transaction.
task execute_processes(const call& c, std::vector<planned_run> runs, bool single_commit, run_reporter report);

/// How `tm1.Execute` reports: it hides every outcome but an abort.
http::response report_only_aborts(const call& c, ti::status outcome, const model::file* log);

}  // namespace tm1flow::emulator::resources
