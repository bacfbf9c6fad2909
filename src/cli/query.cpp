#include <cerrno>
#include <cstdio>
#include <system_error>

#include "cli/runtime.hpp"

namespace tm1flow::cli {
namespace {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw error(errc::file, "cannot write to standard output: " + std::generic_category().message(errno));
  }
}

boost::asio::awaitable<void> print_cells(client& tm1, const query_arguments& arguments) {
  auto cells = co_await tm1.query(arguments.mdx, arguments.options);
  csv_writer writer(arguments.format, cells.layout());
  print(writer.header());
  while (auto batch = co_await cells.next()) print(writer.rows(*batch));
}

}  // namespace

exit_code query(const query_arguments& arguments) {
  validate(arguments.format);
  with_clients({load_config(arguments.config, arguments.instance)},
               [&](std::span<client> tm1) { return print_cells(tm1.front(), arguments); });
  return succeeded;
}

}  // namespace tm1flow::cli
