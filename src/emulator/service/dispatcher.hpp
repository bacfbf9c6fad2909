#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/resources/router.hpp"
#include "emulator/service/async_requests.hpp"
#include "emulator/service/gateway.hpp"
#include "emulator/service/sessions.hpp"
#include "emulator/service/workload.hpp"

namespace tm1flow::emulator::service {

/// Takes each request through the gateway, the round trip, its session and `respond-async` to its resource.
class dispatcher final : public resources::supervisor {
 public:
  dispatcher(const options& settings, http::listener& network);

  void receive(const std::shared_ptr<http::request>& source, const http::responder& send);

  model::database& database() { return environment_.database; }
  service::sessions& sessions() { return sessions_; }
  service::workload& workload() { return workload_; }
  service::gateway& gateway() { return gateway_; }
  counts count();

  std::vector<resources::activity> activities() const override { return workload_.activities(); }
  void cancel(std::uint64_t activity) override;
  std::vector<resources::login> logins() override { return sessions_.logins(); }
  http::header_list log_out(std::uint64_t session_id) override { return sessions_.close(session_id); }

 private:
  using shared_request = std::shared_ptr<const http::request>;
  using completion = service::workload::completion;

  void admit(const shared_request& source, bool is_login, const completion& answer);
  void run(const shared_request& source, const std::shared_ptr<resources::session>& caller,
           const completion& answer);
  /// The error reply for the exception that is being handled.
  http::response failure() const;

  http::listener& network_;
  resources::environment environment_;
  service::sessions sessions_;
  service::gateway gateway_;
  service::workload workload_;
  async_requests async_;
  std::atomic<std::size_t> requests_ = 0;
};

}  // namespace tm1flow::emulator::service
