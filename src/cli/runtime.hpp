#pragma once

#include <functional>
#include <string>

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

/// Runs `work`, then logs out. SIGINT or SIGTERM cancels it; a second one ends the process at once.
void with_client(client_config config, const std::function<boost::asio::awaitable<void>(client&)>& work);

/// Prints `announcement` once SIGINT and SIGTERM are being caught, and returns on either.
void wait_for_signal(const std::string& announcement);

/// To standard error, on one line, with nothing that could steer a terminal.
void complain(std::string message);

exit_code exit_code_for(const error& failure);

}  // namespace tm1flow::cli
