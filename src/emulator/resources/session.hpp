#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace tm1flow::emulator::mdx {
struct axis;
struct cellset;
}  // namespace tm1flow::emulator::mdx

namespace tm1flow::emulator::service {
struct async_result;
}

namespace tm1flow::emulator::resources {

/// Objects that a session keeps under their ids. A reply that is using one keeps it alive.
template <class Object>
class holdings {
 public:
  /// Does nothing once the session has ended.
  void put(const std::string& id, std::shared_ptr<Object> object) {
    const std::lock_guard lock(mutex_);
    if (!closed_) objects_.emplace(id, std::move(object));
  }
  std::shared_ptr<Object> find(const std::string& id) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(id);
    return found == objects_.end() ? nullptr : found->second;
  }
  bool erase(const std::string& id) {
    const std::lock_guard lock(mutex_);
    return objects_.erase(id) != 0;
  }
  std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return objects_.size();
  }
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    objects_.clear();
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Object>> objects_;
  bool closed_ = false;
};

struct login {
  std::uint64_t session_id = 0;
  std::string user;
  bool is_admin = false;
  /// From the last `TM1-SessionContext` header.
  std::string context = {};
};

/// Text that several requests of a session may set at once.
class shared_text {
 public:
  std::string get() const {
    const std::lock_guard lock(mutex_);
    return text_;
  }

  void set(std::string_view text) {
    const std::lock_guard lock(mutex_);
    text_ = text;
  }

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

struct session {
  /// Without the context.
  resources::login login;
  shared_text context;
  /// What processes take for the active sandbox. Requests do not.
  shared_text active_sandbox;
  holdings<const mdx::cellset> cellsets;
  holdings<const mdx::axis> member_sets;
  holdings<service::async_result> async_results;

  resources::login current_login() const {
    return {login.session_id, login.user, login.is_admin, context.get()};
  }
};

}  // namespace tm1flow::emulator::resources
