#include <algorithm>
#include <chrono>

#include "emulator/common/refusal.hpp"
#include "emulator/ti/functions.hpp"
#include "emulator/ti/machine.hpp"

namespace tm1flow::emulator::ti {
namespace {

using args = const call&;

template <signal Raised>
double raise(args c) {
  c.state.signal = Raised;
  return 0;
}

double item_reject(args c) {
  c.state.rejection = c.text(0);
  return raise<signal::item_reject>(c);
}

double sleep(args c) {
  constexpr double longest = 1e9;
  c.state.effort.sleep +=
      std::chrono::duration<double, std::milli>(std::min(std::max(0.0, c.number(0)), longest));
  return 0;
}

charset charset_named(args c, std::size_t i) {
  const std::string name = text::fold(c.text(i));
  if (name == "tm1cs_utf8") return charset::utf8;
  if (name == "tm1cs_wcp1252") return charset::windows_1252;
  if (name == "tm1cs_iso_8859_1") return charset::latin_1;
  if (name == "tm1cs_os_default") return default_charset(c.state.host.settings);
  throw not_implemented("The character set " + in_quotes(c.text(i)));
}

double set_input_charset(args c) {
  c.state.input_charset = charset_named(c, 0);
  return 0;
}

double set_output_charset(args c) {
  c.state.output.set_charset(c.text(0), charset_named(c, 1));
  return 0;
}

/// Quotes inside a field are not doubled.
double text_output(args c) {
  const std::string& quote = c.state.text(predefined::quote);
  std::string line;
  for (std::size_t i = 1; i < c.size(); ++i) {
    if (i != 1) line += c.state.text(predefined::delimiter);
    line.append(quote).append(c.text(i)).append(quote);
  }
  c.state.output.write_line(c.text(0), line);
  return 0;
}

double file_exists(args c) {
  const model::file_store& files = c.state.host.files;
  return files.find(files.path_for_process(c.text(0))) ? 1 : 0;
}

double ascii_delete(args c) {
  model::file_store& files = c.state.host.files;
  const auto found = files.find(files.path_for_process(c.text(0)));
  if (found && found->content) files.remove(found->path);
  c.state.output.discard(c.text(0));
  return 0;
}

constexpr builtin functions[] = {
    {"asciidelete", "n:s", ascii_delete},
    {"asciioutput", "n:ss*", text_output},
    {"fileexists", "n:s", file_exists},
    {"getprocesserrorfiledirectory", "s:", [](args c) { return c.give(""); }},
    {"getprocessname", "s:", [](args c) { return c.give(c.state.process_name); }},
    {"itemreject", "n:s", item_reject},
    {"itemskip", "n:", raise<signal::item_skip>},
    {"processbreak", "n:", raise<signal::process_break>},
    {"processerror", "n:", [](args) -> double { throw bad_request("ProcessError was called"); }},
    {"processquit", "n:", raise<signal::process_quit>},
    {"processrollback", "n:", raise<signal::process_rollback>},
    {"setinputcharacterset", "n:s", set_input_charset},
    {"setoutputcharacterset", "n:ss", set_output_charset},
    {"sleep", "n:n", sleep},
    {"textoutput", "n:ss*", text_output},
    {"tm1user", "s:", [](args c) { return c.give(c.state.host.user); }}};

}  // namespace

std::span<const builtin> control_functions() {
  return functions;
}

}  // namespace tm1flow::emulator::ti
