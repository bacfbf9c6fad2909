#include "http/connection.hpp"

#include <algorithm>
#include <optional>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "async/hop.hpp"
#include "async/stop.hpp"
#include "async/waiting.hpp"
#include "base/failure.hpp"
#include "text/wording.hpp"

namespace tm1flow::http {
namespace {

using asio::ip::tcp;
using boost::system::error_code;

// TM1 drops a connection after about 90 idle seconds, and a request that races the drop gets no reply.
constexpr auto max_idle_time = std::chrono::seconds(60);

auto into(error_code& failure) {
  return asio::redirect_error(asio::use_awaitable, failure);
}

asio::ssl::context load_tls_context(const client_config& config) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  if (!config.verify) return context;
  context.set_verify_mode(asio::ssl::verify_peer);
  try {
    config.ca_file.empty() ? context.set_default_verify_paths()
                           : context.load_verify_file(config.ca_file.string());
  } catch (const boost::system::system_error&) {
    throw error(errc::tls, "cannot read PEM certificates from " + config.ca_file.string());
  }
  return context;
}

// The system's look-up cannot be interrupted, so a stop leaves it to finish alone.
awaitable<std::vector<tcp::endpoint>> resolve(const endpoint& server, std::stop_token stop) {
  std::vector<tcp::endpoint> addresses;
  if (server.host_is_address) {
    addresses.emplace_back(asio::ip::make_address(server.host), server.port);
    co_return addresses;
  }
  struct lookup {
    async::wait_list done;
    error_code failure;
    tcp::resolver::results_type found;
  };
  const auto state = std::make_shared<lookup>();
  tcp::resolver resolver(co_await asio::this_coro::executor);
  resolver.async_resolve(server.host, std::to_string(server.port), tcp::resolver::numeric_service,
                         [state](error_code failure, tcp::resolver::results_type found) {
                           state->failure = failure;
                           state->found = std::move(found);
                           state->done.wake_all();
                         });
  co_await state->done.wait(stop);
  if (state->failure) {
    throw error(errc::unreachable, "cannot find the host " + server.host + ": " + state->failure.message());
  }
  addresses.assign(state->found.begin(), state->found.end());
  co_return addresses;
}

class socket_connection final : public connection {
 public:
  socket_connection(const any_io_executor& strand, std::shared_ptr<void> census)
      : strand_(strand), socket_(strand), census_(std::move(census)) {}

  awaitable<void> connect(const endpoint& server, std::stop_token stop) {
    const auto addresses = co_await resolve(server, stop);
    const std::stop_callback abort(stop, [this] { close(); });
    error_code failure;
    for (const tcp::endpoint& address : addresses) {
      close();
      async::throw_if_stopped(stop);
      co_await socket_.async_connect(address, into(failure));
      if (!failure) break;
    }
    async::throw_if_stopped(stop);
    if (!failure) failure = socket_.set_option(tcp::no_delay(true), failure);
    if (!failure) failure = socket_.non_blocking(true, failure);
    if (failure) {
      throw error(errc::unreachable, "cannot connect to " + server.authority + ": " + failure.message());
    }
  }

  awaitable<void> handshake(asio::ssl::context& context, const endpoint& server, std::stop_token stop) {
    SSL* const ssl = tls_.emplace(socket_, context).native_handle();
    const char* const host = server.host.c_str();
    const bool named = server.host_is_address
                           ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host) == 1
                           : SSL_set1_host(ssl, host) == 1 && SSL_set_tlsext_host_name(ssl, host) == 1;
    if (!named) throw error(errc::tls, "cannot use the host name " + server.host + " with TLS");

    const std::stop_callback abort(stop, [this] { close(); });
    error_code failure;
    co_await tls_->async_handshake(asio::ssl::stream_base::client, into(failure));
    async::throw_if_stopped(stop);
    if (failure) throw handshake_error(ssl, server, failure);
  }

  awaitable<void> write(std::string_view bytes, clock::duration limit, std::stop_token stop) override {
    while (!bytes.empty()) {
      const std::size_t sent = co_await transfer(asio::buffer(bytes), limit, stop);
      bytes.remove_prefix(sent);
    }
  }

  awaitable<std::size_t> read_some(std::span<char> buffer, clock::duration limit,
                                   std::stop_token stop) override {
    return transfer(asio::mutable_buffer(buffer.data(), buffer.size()), limit, std::move(stop));
  }

  bool readable() override {
    char byte = 0;
    error_code failure;
    socket_.receive(asio::buffer(&byte, 1), tcp::socket::message_peek, failure);
    return failure != asio::error::would_block;
  }

 private:
  static error handshake_error(const SSL* ssl, const endpoint& server, const error_code& failure) {
    const long verdict = SSL_get_verify_result(ssl);
    if (verdict != X509_V_OK && SSL_get_verify_mode(ssl) != SSL_VERIFY_NONE) {
      return {errc::tls,
              "the certificate of " + server.authority +
                  " is not trusted: " + X509_verify_cert_error_string(verdict) +
                  ". Connect by a name that it holds, and give its issuer's PEM file as verify= in "
                  "config.ini (ca_file in C++)"};
    }
    const bool refused = failure.category() == asio::error::get_ssl_category();
    return {refused ? errc::tls : errc::unreachable, "the TLS handshake with " + server.authority +
                                                         " failed: " + failure.message() +
                                                         ". If it speaks plain HTTP, set ssl=False"};
  }

  template <class Stream>
  static awaitable<std::size_t> start(Stream& stream, asio::const_buffer bytes, error_code& failure) {
    return stream.async_write_some(bytes, into(failure));
  }

  template <class Stream>
  static awaitable<std::size_t> start(Stream& stream, asio::mutable_buffer room, error_code& failure) {
    return stream.async_read_some(room, into(failure));
  }

  template <class Buffer>
  awaitable<std::size_t> transfer(Buffer buffer, clock::duration limit, std::stop_token stop) {
    async::throw_if_stopped(stop);
    const async::deadline silence(strand_, stop, limit);
    const std::stop_callback abort(silence.token(), [this] { close(); });
    error_code failure;
    auto operation = tls_ ? start(*tls_, buffer, failure) : start(socket_, buffer, failure);
    const std::size_t size = co_await std::move(operation);
    async::throw_if_stopped(stop);
    if (silence.expired()) {
      throw error(errc::timeout, "the server was silent for " + text::seconds_text(limit));
    }
    // Many servers close without ending TLS. HTTP's framing shows whether the reply was whole.
    const bool closed = failure == asio::error::eof || failure == asio::ssl::error::stream_truncated;
    if (failure && !(closed && std::is_same_v<Buffer, asio::mutable_buffer>)) {
      throw error(errc::connection_lost, "the connection was lost: " + failure.message());
    }
    co_return size;
  }

  void close() {
    error_code ignored;
    ignored = socket_.close(ignored);
  }

  any_io_executor strand_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  std::shared_ptr<void> census_;
};

}  // namespace

struct connection_pool::tls_context {
  async::semaphore loading{1};
  std::optional<asio::ssl::context> loaded;
};

connection_pool::connection_pool(any_io_executor strand, any_io_executor workers, const client_config& config)
    : strand_(std::move(strand)),
      workers_(std::move(workers)),
      config_(config),
      server_(checking("base_url", [&] { return endpoint(config.base_url); })),
      tls_(std::make_unique<tls_context>()) {}

connection_pool::~connection_pool() = default;

std::size_t connection_pool::read_size() const {
  constexpr std::size_t budget = 8 << 20;
  const std::size_t busy = static_cast<std::size_t>(census_.use_count()) - idle_.size();
  return std::clamp<std::size_t>(budget / busy, 32 << 10, 256 << 10);
}

awaitable<std::unique_ptr<connection>> connection_pool::take(std::stop_token stop) {
  async::throw_if_stopped(stop);
  const auto oldest_allowed = clock::now() - max_idle_time;
  idle_.erase(idle_.begin(), std::ranges::lower_bound(idle_, oldest_allowed, {}, &idle_connection::since));
  while (!idle_.empty()) {
    auto link = std::move(idle_.back().link);
    idle_.pop_back();
    if (!link->readable()) co_return link;  // Otherwise the server has closed it.
  }

  const async::deadline limit(strand_, stop, config_.connect_timeout);
  try {
    co_return co_await connect(limit.token());
  } catch (const error&) {
    if (!limit.expired()) throw;
    throw error(errc::unreachable, "cannot connect to " + server_.authority + " within " +
                                       text::seconds_text(config_.connect_timeout));
  }
}

awaitable<std::unique_ptr<connection>> connection_pool::connect(std::stop_token stop) {
  if (server_.tls && !tls_->loaded) {
    const auto turn = co_await tls_->loading.acquire(stop);
    std::optional<asio::ssl::context> context;
    if (!tls_->loaded) co_await async::offload(workers_, [&] { context = load_tls_context(config_); });
    if (context) tls_->loaded = std::move(context);
  }
  auto link = std::make_unique<socket_connection>(strand_, census_);
  co_await link->connect(server_, stop);
  if (server_.tls) co_await link->handshake(*tls_->loaded, server_, stop);
  ever_connected_ = true;
  co_return link;
}

void connection_pool::give_back(std::unique_ptr<connection> used) {
  idle_.push_back({std::move(used), clock::now()});
}

}  // namespace tm1flow::http
