#include <filesystem>

#include "cli/runtime.hpp"
#include "os/system.hpp"

namespace tm1flow::cli {

exit_code serve(const serve_arguments& arguments) {
  emulator::server server(arguments.options);
  for (const auto& [name, password] : arguments.users) server.set_user(name, password, false);
  if (!arguments.empty) server.load_sample_model();
  std::string announcement =
      "Serving " + server.base_url() + " to user admin, password apple. Ctrl-C stops it.\n";
  if (arguments.options.tls) {
    os::write_file(arguments.certificate, server.certificate_pem());
    announcement += "To trust its certificate, add to config.ini: verify=" +
                    std::filesystem::absolute(arguments.certificate).string() + '\n';
  }
  wait_for_signal(announcement);
  return succeeded;
}

}  // namespace tm1flow::cli
