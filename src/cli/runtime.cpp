#include "cli/runtime.hpp"

#include <algorithm>
#include <csignal>
#include <iostream>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

#include "base/failure.hpp"

namespace tm1flow::cli {
namespace asio = boost::asio;

client_config load_config(const std::string& file, const std::string& instance) {
  const instance_config config = using_argument([&] { return read_config_ini(file, instance); });
  for (const std::string& warning : config.warnings) complain("warning: " + warning);
  return config.client;
}

void with_client(client_config config, const std::function<asio::awaitable<void>(client&)>& work) {
  asio::io_context io(1);
  client tm1(io.get_executor(), std::move(config));

  asio::cancellation_signal cancel;
  asio::signal_set signals(io, SIGINT, SIGTERM);
  bool interrupted = false;
  signals.async_wait([&](boost::system::error_code finished, int) {
    if (finished) return;
    interrupted = true;
    signals.clear();
    complain("stopping: cancelling on the server and logging out");
    cancel.emit(asio::cancellation_type::terminal);
  });

  std::exception_ptr failure;
  asio::co_spawn(io, work(tm1), asio::bind_cancellation_slot(cancel.slot(), [&](std::exception_ptr thrown) {
                   failure = std::move(thrown);
                   cancel.slot().clear();
                   asio::co_spawn(io, tm1.close(), [&](const std::exception_ptr&) { signals.cancel(); });
                 }));
  io.run();
  // Asio has its own exception for a cancellation that falls between two calls.
  if (failure && interrupted) throw error(errc::cancelled, "cancelled");
  if (failure) std::rethrow_exception(failure);
}

void wait_for_signal(const std::string& announcement) {
  asio::io_context io(1);
  asio::signal_set signals(io, SIGINT, SIGTERM);
  signals.async_wait([](boost::system::error_code, int) {});
  std::cout << announcement << std::flush;
  io.run();
}

void complain(std::string message) {
  std::ranges::replace_if(message, [](unsigned char c) { return c < ' '; }, ' ');
  std::cerr << "tm1flow: " << message << '\n';
}

exit_code exit_code_for(const error& failure) {
  return failure.code() == errc::invalid_argument ? bad_usage : failed;
}

}  // namespace tm1flow::cli
