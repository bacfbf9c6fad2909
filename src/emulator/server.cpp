#include <stdexcept>

#include <tm1flow/emulator.hpp>

#include "emulator/common/refusal.hpp"
#include "emulator/http/listener.hpp"
#include "emulator/model/fill.hpp"
#include "emulator/model/sample.hpp"
#include "emulator/service/dispatcher.hpp"

namespace tm1flow::emulator {
namespace {

options checked(const options& settings) {
  if (settings.threads == 0) throw std::invalid_argument("threads must be at least 1");
  using delay = std::pair<const char*, server_model::time>;
  const server_model model = settings.model.value_or(server_model());
  for (const auto& [name, length] : {delay{"round_trip", settings.round_trip},
                                     {"query_time", settings.query_time},
                                     {"cancel_time", settings.cancel_time},
                                     {"gateway_limit", settings.gateway_limit},
                                     {"session_timeout", settings.session_timeout},
                                     {"connection_timeout", settings.connection_timeout},
                                     {"cell_read", model.cell_read},
                                     {"cell_read_by_process", model.cell_read_by_process},
                                     {"cell_write_by_update", model.cell_write_by_update},
                                     {"cell_write_by_cellset", model.cell_write_by_cellset},
                                     {"cell_write_by_statement", model.cell_write_by_statement},
                                     {"cell_write_by_file", model.cell_write_by_file},
                                     {"statement", model.statement}}) {
    if (length.count() < 0) throw std::invalid_argument(name + std::string(" must not be negative"));
    if (!(length < std::chrono::years(1))) {
      throw std::invalid_argument(name + std::string(" must be less than a year"));
    }
  }
  if (model.cores == 0) throw std::invalid_argument("cores must be at least 1");
  if (model.slowdown < 0 || !(model.slowdown <= 100)) {
    throw std::invalid_argument("slowdown must be between 0 and 100");
  }
  if (std::ranges::count(settings.faults, 0U, &recurring_fault::every) != 0) {
    throw std::invalid_argument("a fault's every must be at least 1");
  }
  return settings;
}

}  // namespace

std::string to_json(const counts& totals) {
  using named_count = std::pair<const char*, std::size_t>;
  std::string result;
  for (const auto& [name, number] : {named_count{"connections", totals.connections},
                                     {"requests", totals.requests},
                                     {"logins", totals.logins},
                                     {"failed_logins", totals.failed_logins},
                                     {"queries", totals.queries},
                                     {"cancelled_queries", totals.cancelled_queries},
                                     {"most_running_queries", totals.most_running_queries},
                                     {"most_running_logins", totals.most_running_logins},
                                     {"processes", totals.processes},
                                     {"cancelled_processes", totals.cancelled_processes},
                                     {"most_running_processes", totals.most_running_processes},
                                     {"running_queries", totals.running_queries},
                                     {"running_processes", totals.running_processes},
                                     {"logged_in_sessions", totals.logged_in_sessions},
                                     {"cellsets", totals.cellsets},
                                     {"member_sets", totals.member_sets},
                                     {"async_results", totals.async_results},
                                     {"views", totals.views},
                                     {"subsets", totals.subsets},
                                     {"files", totals.files},
                                     {"uploads", totals.uploads},
                                     {"open_change_sets", totals.open_change_sets}}) {
    result.append(result.empty() ? "{\"" : ",\"").append(name).append("\":").append(std::to_string(number));
  }
  return result + '}';
}

class server::impl {
 public:
  explicit impl(const options& settings) : network(settings), dispatcher(settings, network) {
    network.start(
        [this](const auto& source, const http::responder& send) { dispatcher.receive(source, send); });
  }

  void change(const std::function<void(model::catalog&)>& edit) {
    try {
      dispatcher.database().change(edit);
    } catch (const refusal& cause) {
      throw std::invalid_argument(cause.what());
    }
  }

  http::listener network;
  service::dispatcher dispatcher;
};

server::server(const options& settings) : impl_(std::make_unique<impl>(checked(settings))) {}

server::~server() {
  // While `impl_` is still whole: a fault hook that is running may call this server.
  impl_->network.stop();
}

std::uint16_t server::port() const {
  return impl_->network.port();
}

std::string server::base_url() const {
  return (certificate_pem().empty() ? "http://127.0.0.1:" : "https://127.0.0.1:") + std::to_string(port()) +
         "/api/v1";
}

std::string server::certificate_pem() const {
  return impl_->network.certificate_pem();
}

void server::load_sample_model() {
  impl_->change(model::add_sample_model);
}

void server::add_dimension(const std::string& name, const std::vector<std::string>& leaves) {
  model::outline source{name};
  for (const std::string& leaf : leaves) source.elements.push_back({leaf});
  impl_->change([&](model::catalog& objects) { objects.add_dimension(std::move(source)); });
}

void server::add_cube(const std::string& name, const std::vector<std::string>& dimensions) {
  impl_->change([&](model::catalog& objects) { objects.add_cube(name, dimensions); });
}

void server::fill_cube(const std::string& name, const model::cell_source& value) {
  impl_->change([&](model::catalog& objects) { model::fill_cube(objects, name, value); });
}

void server::set_user(const std::string& name, const std::string& password, bool admin) {
  if (name.empty() || name.find(':') != std::string::npos) {
    throw std::invalid_argument("A user's name must not be empty or contain ':'.");
  }
  impl_->dispatcher.sessions().set_user(name, password, admin);
}

void server::expire_sessions() {
  impl_->dispatcher.sessions().close_all();
}

void server::hold_queries(bool hold) {
  impl_->dispatcher.workload().hold_queries(hold);
}

void server::lock_process(const std::string& name, bool locked) {
  impl_->dispatcher.workload().lock_process(name, locked);
}

void server::on_request(std::function<fault(const request&)> hook) {
  impl_->dispatcher.gateway().set_hook(std::move(hook));
}

counts server::count() const {
  return impl_->dispatcher.count();
}

}  // namespace tm1flow::emulator
