#include "emulator/service/async_requests.hpp"

#include <optional>
#include <utility>

#include "emulator/common/refusal.hpp"
#include "emulator/common/token.hpp"
#include "emulator/odata/url.hpp"
#include "text/numbers.hpp"

namespace tm1flow::emulator::service {

struct async_result {
  bool gzip = false;
  workload::ticket ticket = 0;

  std::mutex mutex;
  /// Set until the request has had its direct answer or its 202.
  workload::completion answer;
  std::optional<http::response> outcome;
};

namespace {

/// Hands out an id, unless the request has been answered already.
void defer(const std::shared_ptr<async_result>& result, resources::session& owner) {
  std::unique_lock lock(result->mutex);
  const auto answer = std::exchange(result->answer, nullptr);
  lock.unlock();
  if (!answer) return;
  const std::string id = new_token();
  owner.async_results.put(id, result);
  answer({202, {{"Location", odata::entity_url("_async", id)}, {"Preference-Applied", "respond-async"}}});
}

/// The form of version 12.
http::response with_status_in_header(http::response inner) {
  inner.headers.emplace_back("Asyncresult", std::to_string(std::exchange(inner.status, 200)));
  return inner;
}

/// The form of version 11.
http::response embed(http::response inner, bool gzip) {
  auto body = [inner = std::move(inner), gzip, rest = http::producer()](std::string& out) mutable {
    if (rest) return rest(out);
    http::wire_message wire = http::encode(std::move(inner), gzip, true);
    out += wire.start;
    rest = std::move(wire.rest);
    return rest != nullptr;
  };
  return {200, {{"Content-Type", "application/http"}}, std::move(body)};
}

}  // namespace

void async_requests::start(const std::shared_ptr<resources::session>& owner, const http::request& source,
                           const launcher& launch, workload::completion answer) {
  const auto seconds = text::parse_number<std::uint32_t>(source.header_item("Prefer", "wait").value_or(""));
  const std::chrono::seconds wait(settings_.honour_wait ? seconds.value_or(0) : 0);
  const bool may_answer = wait.count() != 0;

  const auto result = std::make_shared<async_result>();
  result->gzip = settings_.gzip && source.header_item("Accept-Encoding", "gzip");
  result->answer = std::move(answer);
  result->ticket = launch([result, may_answer](http::response outcome) {
    const std::lock_guard lock(result->mutex);
    if (may_answer && result->answer) return std::exchange(result->answer, nullptr)(std::move(outcome));
    result->outcome = std::move(outcome);
  });
  if (!may_answer) return defer(result, *owner);
  if (const std::lock_guard lock(result->mutex); !result->answer) return;
  timers_.after(wait, [pending = std::weak_ptr(result), user = std::weak_ptr(owner)] {
    // The running request keeps both alive.
    const auto still_running = pending.lock();
    const auto session = user.lock();
    if (still_running && session) defer(still_running, *session);
  });
}

http::response async_requests::serve(resources::session& owner, const std::string& method,
                                     const std::string& id) {
  const auto result = owner.async_results.find(id);
  if (!result) throw not_found(id, "AsyncResult");
  if (method == "DELETE") {
    supervisor_.cancel(result->ticket);
    owner.async_results.erase(id);
    return {};
  }
  if (method != "GET") throw not_implemented(method + " on an async result");
  std::unique_lock lock(result->mutex);
  const std::optional<http::response> outcome = result->outcome;
  lock.unlock();
  if (!outcome) return {202};
  if (settings_.version != product_version::v11) return with_status_in_header(*outcome);
  if (!settings_.keep_async_results && !owner.async_results.erase(id)) throw not_found(id, "AsyncResult");
  return embed(*outcome, result->gzip);
}

}  // namespace tm1flow::emulator::service
