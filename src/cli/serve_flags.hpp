#pragma once

#include <CLI/App.hpp>

#include "cli/commands.hpp"

namespace tm1flow::cli {

/// One flag for each member of `emulator::options`.
void add_serve_flags(CLI::App& command, serve_arguments& arguments);

}  // namespace tm1flow::cli
