#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/ti/cube_access.hpp"
#include "emulator/ti/output_files.hpp"
#include "emulator/ti/program.hpp"

namespace tm1flow::emulator::ti {

/// What a statement asks of the run. It takes effect when the statement ends.
enum class signal : std::uint8_t {
  none,
  item_skip,
  item_reject,
  process_break,
  process_quit,
  process_rollback
};

/// The state that expressions and functions work on.
class machine {
 public:
  machine(ti::host given, std::size_t variable_count)
      : host(std::move(given)), cubes(host), output(host), numbers(variable_count), texts(variable_count) {}
  machine(const machine&) = delete;
  machine& operator=(const machine&) = delete;

  double number(node& source);
  /// Valid until the node is evaluated again, or the variable changes.
  std::string_view text(node& source);

  double& number(predefined which) { return numbers[static_cast<std::size_t>(which)]; }
  std::string& text(predefined which) { return texts[static_cast<std::size_t>(which)]; }

  ti::host host;
  cube_access cubes;
  output_files output;
  /// By variable. Each is in the one that suits its type.
  std::vector<double> numbers;
  std::vector<std::string> texts;

  std::string process_name;
  bool in_record = false;
  std::optional<charset> input_charset;
  ti::signal signal = signal::none;
  std::string rejection;
  ti::effort effort;

 private:
  bool compare(node& source);
};

}  // namespace tm1flow::emulator::ti
