#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <tm1flow/emulator.hpp>

#include "emulator/http/message.hpp"
#include "emulator/resources/session.hpp"

namespace tm1flow::emulator::service {

/// Users, and the sessions that they and strangers have open.
class sessions {
 public:
  struct admission {
    /// Null if the answer is 401. The session is not idle while a copy of this pointer lives.
    std::shared_ptr<resources::session> session;
    /// For the reply.
    http::header_list headers;
  };

  explicit sessions(const options& settings);

  void set_user(const std::string& name, const std::string& password, bool admin);

  /// Notes that a request has arrived, and says whether it is a login. Pass that on to `admit`.
  bool arrive(const http::request& source);
  admission admit(const http::request& source, bool arrived_as_login);

  /// Gives the header that expires the cookie.
  http::header_list close(std::uint64_t session_id);
  void close_all();

  std::vector<resources::login> logins();
  void add_counts(counts& totals);

 private:
  struct user {
    std::string name;
    std::string password;
    bool is_admin = false;
    /// Since the last login.
    std::size_t wrong_passwords = 0;
  };

  using clock = std::chrono::steady_clock;

  /// Shared with a session's running requests.
  struct usage {
    std::atomic<std::size_t> requests = 0;
    std::atomic<clock::time_point> last = clock::now();
  };

  struct open_session {
    /// Null if it is anonymous.
    std::shared_ptr<resources::session> session;
    std::shared_ptr<usage> used = std::make_shared<usage>();
  };

  const user* authenticate(std::string_view authorization);
  static std::shared_ptr<resources::session> use(const open_session& open);
  bool has_timed_out(const open_session& open) const;
  void close_if(const std::function<bool(const open_session&)>& ends);
  void close_idle();
  /// Null if there is none, or it has timed out.
  const open_session* find(const std::string& cookie) const;

  const options& settings_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, user> users_;
  /// By cookie.
  std::unordered_map<std::string, open_session> open_;
  /// Idle sessions are swept out whenever there are this many.
  std::size_t sweep_at_ = 0;
  std::size_t logins_ = 0;
  std::size_t failed_logins_ = 0;
  std::size_t running_logins_ = 0;
  std::size_t most_running_logins_ = 0;
};

}  // namespace tm1flow::emulator::service
