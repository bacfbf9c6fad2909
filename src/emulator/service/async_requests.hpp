#pragma once

#include <functional>
#include <memory>
#include <string>

#include "emulator/resources/session.hpp"
#include "emulator/service/workload.hpp"

namespace tm1flow::emulator::service {

/// `Prefer: respond-async`.
class async_requests {
 public:
  /// Starts the work, and gives a ticket that cancels it.
  using launcher = std::function<workload::ticket(workload::completion)>;

  async_requests(const options& settings, http::listener& timers, resources::supervisor& supervisor)
      : settings_(settings), timers_(timers), supervisor_(supervisor) {}

  /// Answers with 202, or with the result itself if that comes within the wait that the client allows.
  void start(const std::shared_ptr<resources::session>& owner, const http::request& source,
             const launcher& launch, workload::completion answer);

  /// `GET` or `DELETE` on `_async('id')`.
  http::response serve(resources::session& owner, const std::string& method, const std::string& id);

 private:
  const options& settings_;
  http::listener& timers_;
  resources::supervisor& supervisor_;
};

}  // namespace tm1flow::emulator::service
