#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

#include "emulator/model/file_store.hpp"
#include "emulator/model/transaction.hpp"

namespace tm1flow::emulator::ti {

/// What a process runs against.
struct host {
  const options& settings;
  model::transaction& changes;
  model::file_store& files;
  std::string user;
  /// The user's active sandbox when the process starts, and how the process changes it.
  std::string active_sandbox;
  std::function<void(const std::string&)> activate_sandbox;
  /// Output goes after what its file already holds.
  bool appends_output = false;
};

/// A fault that costs one statement or record. Any other exception aborts the process.
class minor_error : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// What a process has done that takes time on a server.
struct effort {
  std::uint64_t statements = 0;
  std::uint64_t cells_read = 0;
  std::uint64_t cells_written_by_statement = 0;
  std::uint64_t cells_written_by_record = 0;
  std::chrono::duration<double, std::milli> sleep{0};
};

}  // namespace tm1flow::emulator::ti
