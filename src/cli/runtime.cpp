#include "cli/runtime.hpp"

#include <algorithm>
#include <csignal>
#include <exception>
#include <iostream>

#include <boost/algorithm/string/replace.hpp>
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

namespace {

asio::awaitable<void> close_all(std::span<client> clients) {
  for (client& tm1 : clients) co_await tm1.close();
}

}  // namespace

void with_clients(const std::vector<client_config>& configs,
                  const std::function<asio::awaitable<void>(std::span<client>)>& work) {
  asio::io_context io(1);
  std::vector<client> clients;
  clients.reserve(configs.size());
  for (const client_config& config : configs) clients.emplace_back(io.get_executor(), config);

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
  asio::co_spawn(
      io, work(clients), asio::bind_cancellation_slot(cancel.slot(), [&](std::exception_ptr thrown) {
        failure = std::move(thrown);
        cancel.slot().clear();
        asio::co_spawn(io, close_all(clients), [&](const std::exception_ptr&) { signals.cancel(); });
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

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  boost::replace_all(text, "\n", "\n    ");
  return text;
}

void complain(const std::string& message) {
  std::cerr << "tm1flow: " << printable(message) << '\n';
}

exit_code exit_code_for(const error& failure) {
  return failure.code() == errc::invalid_argument ? bad_usage : failed;
}

}  // namespace tm1flow::cli
