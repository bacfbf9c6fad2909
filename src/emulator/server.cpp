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
  if (settings.round_trip.count() < 0) throw std::invalid_argument("round_trip must not be negative");
  if (settings.query_time.count() < 0) throw std::invalid_argument("query_time must not be negative");
  return settings;
}

}  // namespace

class server::impl {
 public:
  explicit impl(const options& settings) : network(settings), dispatcher(settings, network) {
    network.start(
        [this](const auto& source, http::responder send) { dispatcher.receive(source, std::move(send)); });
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
  impl_->dispatcher.gate().hold(hold);
}

void server::on_request(std::function<fault(const request&)> hook) {
  impl_->dispatcher.set_hook(std::move(hook));
}

counts server::count() const {
  return impl_->dispatcher.count();
}

}  // namespace tm1flow::emulator
