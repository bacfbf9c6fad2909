#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "rest/model_cache.hpp"

namespace tm1flow::rest {

/// TurboIntegrator code that runs once, and is never stored on the server.
struct unbound_process {
  unbound_process() = default;

  /// Starts the prolog by choosing the sandbox, or the base data, whatever the session has used before. The
  /// epilog fails if that has changed meanwhile.
  void work_in(const std::string& sandbox, file_support support);

  std::string prolog;
  std::string data;
  std::string epilog;
  /// The source's fields, all of them text.
  std::vector<std::string> variables;

  /// The source is a file of comma-separated fields, or a view that the prolog creates, or neither.
  std::string file;
  std::string cube;
  std::string view;

  bool is_safe_to_repeat = false;
};

struct process_result {
  process_result() = default;

  bool is_success() const { return status == "CompletedSuccessfully"; }
  bool is_rolled_back() const { return status == "Aborted" || status == "RollbackCalled"; }
  /// The status, and the start of the log.
  std::string describe() const;

  std::string status;
  /// Of a run that was no success.
  std::string log;
  /// An earlier attempt was lost, and may have committed.
  bool follows_lost_attempt = false;
};

/// An error says whether the process `may_have_taken_effect`.
awaitable<process_result> run(service tm1, const unbound_process& process, std::stop_token stop);

}  // namespace tm1flow::rest
