#pragma once

#include <functional>
#include <memory>
#include <string>

#include "emulator/resources/session.hpp"
#include "emulator/service/query_gate.hpp"

namespace tm1flow::emulator::service {

/// `Prefer: respond-async`, as version 11 has it.
class async_requests {
 public:
  /// Starts the work, and gives a ticket that cancels it.
  using launcher = std::function<query_gate::ticket(query_gate::completion)>;

  async_requests(const options& settings, http::listener& timers, query_gate& gate)
      : settings_(settings), timers_(timers), gate_(gate) {}

  /// Answers with 202, or with the result itself if that comes within the wait that the client allows.
  void start(const std::shared_ptr<resources::session>& owner, const http::request& source,
             const launcher& launch, query_gate::completion answer);

  /// `GET` or `DELETE` on `_async('id')`.
  http::response serve(resources::session& owner, const std::string& method, const std::string& id);

 private:
  const options& settings_;
  http::listener& timers_;
  query_gate& gate_;
};

}  // namespace tm1flow::emulator::service
