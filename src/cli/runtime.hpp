#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <tm1flow/client.hpp>

#include "base/failure.hpp"
#include "cli/commands.hpp"

namespace tm1flow::cli {

/// Calls `step`, which uses a file named on the command line. Any failure, even to open it, is bad usage.
template <class Step>
auto using_argument(Step step, const std::string& prefix = {}) {
  try {
    return step();
  } catch (const error& failure) {
    refuse(prefix + failure.what());
  }
}

/// Prints the file's warnings.
client_config load_config(const std::string& file, const std::string& instance);

/// Runs `work` with a client for each of `configs`, then logs out. SIGINT or SIGTERM cancels it; a second one
/// ends the process at once.
void with_clients(const std::vector<client_config>& configs,
                  const std::function<boost::asio::awaitable<void>(std::span<client>)>& work);

/// Prints `announcement` once SIGINT and SIGTERM are being caught, and returns on either.
void wait_for_signal(const std::string& announcement);

/// With nothing that could steer a terminal. Later lines are indented, so that none can pass for a message of
/// its own.
std::string printable(std::string text);

/// To standard error.
void complain(const std::string& message);

exit_code exit_code_for(const error& failure);

}  // namespace tm1flow::cli
