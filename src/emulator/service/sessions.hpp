#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include <tm1flow/emulator.hpp>

#include "emulator/http/message.hpp"
#include "emulator/resources/session.hpp"

namespace tm1flow::emulator::service {

/// Users, and the sessions that they and strangers have open.
class sessions {
 public:
  struct admission {
    /// Null if the answer is 401.
    std::shared_ptr<resources::session> session;
    /// For the reply.
    http::header_list headers;
  };

  explicit sessions(std::size_t max_logins);

  void set_user(const std::string& name, const std::string& password, bool admin);

  /// Notes that a request has arrived, and says whether it is a login. Pass that on to `admit`.
  bool arrive(const http::request& source);
  admission admit(const http::request& source, bool arrived_as_login);

  /// Gives the header that expires the cookie.
  http::header_list close(resources::session& ended);
  void close_all();

  void add_counts(counts& totals) const;

 private:
  struct user {
    std::string name;
    std::string password;
    bool is_admin = false;
  };

  const user* authenticate(std::string_view authorization) const;

  std::size_t max_logins_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, user> users_;
  /// By cookie. An anonymous session is null.
  std::unordered_map<std::string, std::shared_ptr<resources::session>> open_;
  std::size_t logins_ = 0;
  std::size_t failed_logins_ = 0;
  std::size_t running_logins_ = 0;
  std::size_t most_running_logins_ = 0;
};

}  // namespace tm1flow::emulator::service
