#include "emulator/service/gateway.hpp"

#include <atomic>
#include <mutex>

namespace tm1flow::emulator::service {
namespace {

http::response bad_gateway_page() {
  http::response page = http::text_response(
      502, "<html><head><title>502 Bad Gateway</title></head><body><h1>Bad Gateway</h1></body></html>");
  page.headers = {{"Content-Type", "text/html"}};
  return page;
}

}  // namespace

void gateway::set_hook(fault_hook hook) {
  const std::lock_guard lock(mutex_);
  hook_ = hook ? std::make_shared<fault_hook>(std::move(hook)) : nullptr;
}

fault gateway::choose_fault(const http::request& source) {
  const std::lock_guard lock(mutex_);
  const auto hook = hook_;
  fault chosen = hook ? (*hook)({source.method, source.target, source.head, source.body}) : fault();
  const std::string_view request_line = std::string_view(source.head).substr(0, source.head.find('\r'));
  for (std::size_t i = 0; i < matches_.size(); ++i) {
    const recurring_fault& rule = settings_.faults[i];
    const bool is_due =
        request_line.find(rule.matching) != std::string_view::npos && ++matches_[i] % rule.every == 0;
    if (is_due && chosen.what == fault::kind::none) chosen = rule.damage;
  }
  return chosen;
}

gateway::completion gateway::limit_time(completion answer, const http::responder& send) {
  if (settings_.gateway_limit.count() == 0) return answer;
  struct race {
    http::responder send;
    std::atomic_flag is_decided;
  };
  const auto first = std::make_shared<race>(send);
  timers_.after(settings_.gateway_limit, [this, pending = std::weak_ptr(first)] {
    const auto late = pending.lock();
    if (!late || late->is_decided.test_and_set()) return;
    late->send(bad_gateway_page(), {settings_.gateway_closes ? fault::kind::drop_after : fault::kind::none});
  });
  return [first, answer = std::move(answer)](http::response reply) {
    if (!first->is_decided.test_and_set()) answer(std::move(reply));
  };
}

gateway::completion gateway::pass(const http::request& source, const http::responder& send) {
  using enum fault::kind;
  fault damage = choose_fault(source);
  if (damage.what == drop_before || damage.what == stall || damage.what == raw_reply) {
    send({}, damage);
    return nullptr;
  }
  if (damage.what == bad_gateway) {
    send(bad_gateway_page(), {});
    return nullptr;
  }
  if (damage.what == bad_gateway_after) {
    return [send](const http::response&) { send(bad_gateway_page(), {}); };
  }
  if (damage.what == expire_sessions) {
    expire_sessions_();
    damage = {};
  }
  return limit_time([send, damage](http::response reply) { send(std::move(reply), damage); }, send);
}

}  // namespace tm1flow::emulator::service
