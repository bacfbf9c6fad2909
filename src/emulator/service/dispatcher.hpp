#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "emulator/http/listener.hpp"
#include "emulator/resources/router.hpp"
#include "emulator/service/async_requests.hpp"
#include "emulator/service/query_gate.hpp"
#include "emulator/service/sessions.hpp"

namespace tm1flow::emulator::service {

/// Takes each request through the fault hook, the round trip, its session and `respond-async` to its
/// resource.
class dispatcher {
 public:
  using fault_hook = std::function<fault(const request&)>;

  dispatcher(const options& settings, http::listener& network);

  void receive(const std::shared_ptr<http::request>& source, http::responder send);

  void set_hook(fault_hook hook);
  model::database& database() { return environment_.database; }
  service::sessions& sessions() { return sessions_; }
  query_gate& gate() { return gate_; }
  counts count() const;

 private:
  using shared_request = std::shared_ptr<const http::request>;

  fault ask_hook(const http::request& source);
  void admit(const shared_request& source, bool is_login, const http::responder& send, const fault& damage);
  void run(const shared_request& source, const std::shared_ptr<resources::session>& caller,
           const query_gate::completion& answer);
  /// The error reply for the exception that is being handled.
  http::response failure() const;

  http::listener& network_;
  service::sessions sessions_;
  resources::environment environment_;
  query_gate gate_;
  async_requests async_;
  std::atomic<std::size_t> requests_ = 0;
  /// Recursive, because a hook may replace itself.
  std::recursive_mutex hook_mutex_;
  std::shared_ptr<fault_hook> hook_;
};

}  // namespace tm1flow::emulator::service
