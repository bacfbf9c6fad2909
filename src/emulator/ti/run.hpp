#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulator/ti/machine.hpp"
#include "emulator/ti/sources.hpp"

namespace tm1flow::emulator::ti {

/// In the order of TM1's `ProcessExecuteStatusCode`.
enum class status : std::uint8_t {
  completed,
  aborted,
  has_minor_errors,
  quit_called,
  completed_with_messages,
  rollback_called
};

inline bool commits(status outcome) {
  return outcome != status::aborted && outcome != status::rollback_called;
}

/// One run of a process, in slices, so that many can share a thread. It does not commit.
class run {
 public:
  /// Refuses arguments that the process does not take.
  run(const model::process& definition, std::span<const model::argument> arguments, host given);
  /// A run that is cancelled leaves its output files too.
  ~run();

  /// Runs for a short while, or up to a `Sleep`, and says what that took.
  effort advance();
  /// Nothing until it has ended.
  std::optional<status> outcome() const { return outcome_; }
  const std::string& log() const { return log_; }

 private:
  enum procedure : std::uint8_t { prolog, metadata, data, epilog };

  void bind(const model::process& definition, std::span<const model::argument> arguments);
  void step();
  void execute(statement& next);
  void obey_signal();
  void next_record_or_procedure();
  void enter(std::size_t next);
  void assign_fields();
  void count_minor_error(const std::string& message);
  void note(const std::string& message);
  void abort(const std::string& message);
  void end(status outcome);

  program program_;
  machine state_;
  std::vector<model::process::variable> variables_;
  std::size_t first_variable_;
  std::unique_ptr<source> source_;

  std::size_t procedure_ = prolog;
  std::size_t next_statement_ = 0;
  std::size_t line_ = 0;
  std::uint64_t record_ = 0;

  std::array<std::uint64_t, model::procedure_names.size()> minor_errors_{};
  std::uint64_t messages_ = 0;
  std::string log_;
  std::optional<status> outcome_;
};

}  // namespace tm1flow::emulator::ti
