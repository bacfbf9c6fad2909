#include "emulator/service/dispatcher.hpp"

#include "emulator/common/refusal.hpp"
#include "emulator/odata/serializer.hpp"

namespace tm1flow::emulator::service {

dispatcher::dispatcher(const options& settings, http::listener& network)
    : network_(network),
      sessions_(settings.max_logins),
      environment_{settings, model::database(settings.sandbox_dimension),
                   [this](resources::session& ended) { return sessions_.close(ended); }},
      gate_(network, settings.query_time),
      async_(environment_.settings, network, gate_) {}

void dispatcher::set_hook(fault_hook hook) {
  const std::lock_guard lock(hook_mutex_);
  hook_ = hook ? std::make_shared<fault_hook>(std::move(hook)) : nullptr;
}

fault dispatcher::ask_hook(const http::request& source) {
  const std::lock_guard lock(hook_mutex_);
  const auto hook = hook_;
  return hook ? (*hook)({source.method, source.target, source.head, source.body}) : fault();
}

http::response dispatcher::failure() const {
  const bool reversed = environment_.settings.reverse_properties;
  try {
    throw;
  } catch (const refusal& cause) {
    return odata::error_response(cause, reversed);
  } catch (const std::exception& cause) {
    return odata::error_response({500, cause.what()}, reversed);
  }
}

void dispatcher::receive(const std::shared_ptr<http::request>& source, http::responder send) {
  ++requests_;
  fault damage;
  try {
    damage = ask_hook(*source);
  } catch (const std::exception&) {
    return send(failure(), {});
  }
  using enum fault::kind;
  if (damage.what == drop_before || damage.what == stall || damage.what == raw_reply) return send({}, damage);
  if (source->header("Transfer-Encoding")) {
    return send(http::text_response(411, "Error: a request needs a Content-Length."), damage);
  }

  const bool is_login = sessions_.arrive(*source);
  if (environment_.settings.round_trip.count() == 0) return admit(source, is_login, send, damage);
  network_.after(environment_.settings.round_trip, [this, source, is_login, send = std::move(send), damage] {
    admit(source, is_login, send, damage);
  });
}

void dispatcher::admit(const shared_request& source, bool is_login, const http::responder& send,
                       const fault& damage) {
  const sessions::admission admitted = sessions_.admit(*source, is_login);
  const query_gate::completion answer = [send, damage, headers = admitted.headers](http::response reply) {
    reply.headers.insert(reply.headers.begin(), headers.begin(), headers.end());
    send(std::move(reply), damage);
  };
  if (!admitted.session) return answer(http::text_response(401, ""));
  try {
    run(source, admitted.session, answer);
  } catch (const std::exception&) {
    answer(failure());
  }
}

void dispatcher::run(const shared_request& source, const std::shared_ptr<resources::session>& caller,
                     const query_gate::completion& answer) {
  if (!source->header("TM1-Impersonate").value_or("").empty()) throw not_implemented("Impersonation");
  const std::vector<odata::segment> path = resources::path_of(*source);
  const odata::segment& first = path.front();
  if (path.size() == 1 && first.name == "_async" && first.key) {
    return answer(async_.serve(*caller, source->method, first.key->single()));
  }

  const query_gate::work work = [this, source, caller, path] {
    try {
      return resources::respond(environment_, caller, *source, path);
    } catch (const std::exception&) {
      return failure();
    }
  };
  const auto launch = [&](const query_gate::completion& finish) -> query_gate::ticket {
    if (source->method == "POST" && first.name == "ExecuteMDX") return gate_.start(work, finish);
    finish(work());
    return 0;
  };
  if (source->header_item("Prefer", "respond-async")) return async_.start(caller, *source, launch, answer);
  launch(answer);
}

counts dispatcher::count() const {
  counts totals;
  totals.connections = network_.connections_accepted();
  totals.requests = requests_;
  // Queries first: one that is no longer running has left its cellset where the next line counts it.
  gate_.add_counts(totals);
  sessions_.add_counts(totals);
  return totals;
}

}  // namespace tm1flow::emulator::service
