#include "emulator/service/dispatcher.hpp"

#include "emulator/common/refusal.hpp"
#include "emulator/odata/serializer.hpp"

namespace tm1flow::emulator::service {
namespace {

constexpr std::string_view counts_path = "/emulator/counts";
constexpr int cancelled_error = 174;

workload::kind kind_of(const http::request& source, const std::vector<odata::segment>& path) {
  if (source.method != "POST") return workload::kind::other;
  const std::string& first = path.front().name;
  const bool executes = path.back().name.starts_with("tm1.Execute");
  if (first == "ExecuteMDX" || (first == "Cubes" && executes)) return workload::kind::query;
  return executes || first.starts_with("ExecuteProcess") ? workload::kind::process : workload::kind::other;
}

}  // namespace

dispatcher::dispatcher(const options& settings, http::listener& network)
    : network_(network),
      environment_(settings, *this),
      sessions_(environment_.settings),
      gateway_(environment_.settings, network, [this] { sessions_.close_all(); }),
      workload_(network, environment_.settings),
      async_(environment_.settings, network, *this) {}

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

void dispatcher::receive(const std::shared_ptr<http::request>& source, const http::responder& send) {
  if (source->target == counts_path) {
    return send(http::bytes_response(std::make_shared<std::string>(to_json(count())), "application/json"),
                {});
  }
  ++requests_;
  completion answer;
  try {
    answer = gateway_.pass(*source, send);
  } catch (const std::exception&) {
    return send(failure(), {});
  }
  if (!answer) return;
  const options& settings = environment_.settings;
  if (source->header("Transfer-Encoding")) {
    return answer(http::text_response(411, "Error: a request needs a Content-Length."));
  }
  if (settings.max_request_bytes != 0 && source->body.size() > settings.max_request_bytes) {
    return answer(http::text_response(413, "Error: the request's body is too large."));
  }
  const bool is_login = sessions_.arrive(*source);
  if (settings.round_trip.count() == 0) return admit(source, is_login, answer);
  network_.after(settings.round_trip,
                 [this, source, is_login, answer = std::move(answer)] { admit(source, is_login, answer); });
}

void dispatcher::admit(const shared_request& source, bool is_login, const completion& answer) {
  const sessions::admission admitted = sessions_.admit(*source, is_login);
  const completion with_cookie = [answer, headers = admitted.headers](http::response reply) {
    reply.headers.insert(reply.headers.begin(), headers.begin(), headers.end());
    answer(std::move(reply));
  };
  if (!admitted.session) return with_cookie(http::text_response(401, ""));
  try {
    run(source, admitted.session, with_cookie);
  } catch (const std::exception&) {
    with_cookie(failure());
  }
}

void dispatcher::run(const shared_request& source, const std::shared_ptr<resources::session>& caller,
                     const completion& answer) {
  if (!source->header("TM1-Impersonate").value_or("").empty()) throw not_implemented("Impersonation");
  if (const auto context = source->header("TM1-SessionContext")) caller->context.set(*context);
  const std::vector<odata::segment> path = resources::path_of(*source);
  const odata::segment& first = path.front();
  if (path.size() == 1 && first.name == "_async" && first.key) {
    return answer(async_.serve(*caller, source->method, first.key->single()));
  }

  workload::job job{kind_of(*source, path), caller->current_login(),
                    source->method + ' ' + source->target.substr(0, source->target.find('?')), "",
                    [this, source, caller, path, begun = resources::task()]() mutable -> resources::progress {
                      try {
                        if (!begun) begun = resources::respond(environment_, caller, *source, path);
                        return begun();
                      } catch (const std::exception&) {
                        return failure();
                      }
                    }};
  if (job.what == workload::kind::process && first.key) job.object = first.key->single();
  const auto launch = [&](const completion& finish) {
    job.finish = finish;
    return workload_.start(std::move(job));
  };
  if (source->header_item("Prefer", "respond-async")) return async_.start(caller, *source, launch, answer);
  launch(answer);
}

void dispatcher::cancel(std::uint64_t activity) {
  workload_.cancel(activity, odata::error_response({500, "TM1UserException: Cancel", cancelled_error},
                                                   environment_.settings.reverse_properties));
}

counts dispatcher::count() {
  counts totals;
  totals.connections = network_.connections_accepted();
  totals.requests = requests_;
  // Work first: what is no longer running has left its results where the next lines count them.
  workload_.add_counts(totals);
  sessions_.add_counts(totals);
  const auto objects = environment_.database.snapshot();
  for (const model::cube* cube : objects->cubes().list()) totals.views += cube->views.size();
  for (const model::dimension* dimension : objects->dimensions().list()) {
    totals.subsets += dimension->subsets.size();
  }
  totals.files = environment_.files.file_count();
  totals.uploads = environment_.files.upload_count();
  totals.open_change_sets = environment_.change_sets.open_count();
  return totals;
}

}  // namespace tm1flow::emulator::service
