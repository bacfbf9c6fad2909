#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow {

// Option types declare a constructor because GCC 12 miscompiles aggregate temporaries in a `co_await`.

/// How to reach one TM1 server.
struct client_config {
  client_config() = default;

  /// For example `https://tm1.example.com:8010`. `/api/v1` is added if it is missing.
  std::string base_url;
  std::string user;
  std::string password;
  /// The session's label in TM1's monitors.
  std::string session_context = "tm1flow";

  /// Check the server's certificate and name.
  bool verify = true;
  /// A PEM file of certificates to trust instead of the system's.
  std::filesystem::path ca_file;

  /// Sessions to spread requests over. Each logs in on first use, and serves any number of connections.
  std::size_t sessions = 1;
  /// Slices and open queries in flight, over all jobs. Others wait their turn.
  std::size_t max_in_flight = 256;

  std::chrono::milliseconds connect_timeout = std::chrono::seconds(15);
  std::chrono::milliseconds login_timeout = std::chrono::seconds(60);
  /// The longest silence on a connection, and the longest that a query or request waits for its turn.
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
  /// The limit on each step of winding down: learning a cancelled request's handle, deleting it, logging out.
  std::chrono::milliseconds cleanup_timeout = std::chrono::seconds(10);

  /// Repeats of work that is safe to repeat, after a lost connection or a gateway error.
  std::size_t max_retries = 5;
  /// The first wait. It doubles each time, up to `max_retry_delay`.
  std::chrono::milliseconds retry_delay{250};
  std::chrono::milliseconds max_retry_delay = std::chrono::seconds(30);

  /// Send long work with `Prefer: respond-async`. Without it, that work cannot be stopped on the server, and
  /// must answer within `timeout`.
  bool async_requests_mode = true;
  /// Ask for gzip. Unset means yes, unless the server is on this machine.
  std::optional<bool> compress_responses;
};

/// One section of a `config.ini`.
struct instance_config {
  instance_config() = default;

  client_config client;
  /// One line for each key that has no effect.
  std::vector<std::string> warnings;
};

/// Reads the section `instance` of a TM1py `config.ini`; an empty name means the file's only section. Blocks.
/// Throws `errc::file` or `errc::invalid_argument`.
instance_config read_config_ini(const std::filesystem::path& file, std::string_view instance = {});

}  // namespace tm1flow
