#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "emulator/http/message.hpp"
#include "emulator/model/catalog.hpp"
#include "emulator/model/change_sets.hpp"
#include "emulator/model/file_store.hpp"
#include "emulator/resources/session.hpp"

namespace tm1flow::emulator::resources {

/// A request that has not ended.
struct activity {
  enum class state : std::uint8_t { running, waiting, cancelling };

  std::uint64_t id;
  resources::login login;
  /// The request line.
  std::string function;
  /// The process or chore that it runs.
  std::string object;
  state doing;
  std::chrono::seconds elapsed;
};

/// What requests can see of, and do to, other requests and sessions.
class supervisor {
 public:
  virtual std::vector<activity> activities() const = 0;
  /// Its request fails.
  virtual void cancel(std::uint64_t activity) = 0;
  virtual std::vector<login> logins() = 0;
  /// Gives the header that expires the session's cookie.
  virtual http::header_list log_out(std::uint64_t session_id) = 0;

 protected:
  ~supervisor() = default;
};

/// What requests act on.
struct environment {
  environment(options given, resources::supervisor& overseer)
      : settings(std::move(given)), supervisor(overseer) {}

  /// What `count` things of one kind cost. Nothing without a server model.
  server_model::time cost(server_model::time server_model::* rate, std::uint64_t count) const {
    return settings.model ? (*settings.model).*rate * static_cast<double>(count) : server_model::time(0);
  }

  const options settings;
  resources::supervisor& supervisor;
  model::database database{settings};
  model::file_store files{settings.version};
  model::change_sets change_sets;
  std::atomic<std::uint64_t> last_member_set = 0;
  std::atomic<std::uint64_t> last_log = 0;
};

}  // namespace tm1flow::emulator::resources
