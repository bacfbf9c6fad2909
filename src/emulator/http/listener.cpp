#include "emulator/http/listener.hpp"

#include <array>
#include <atomic>
#include <limits>
#include <optional>
#include <thread>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "emulator/http/certificate.hpp"

namespace tm1flow::emulator::http {
namespace {

namespace asio = boost::asio;
namespace beast_http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using executor = asio::io_context::executor_type;
using strand = asio::strand<executor>;
using tcp_socket = asio::basic_stream_socket<tcp, strand>;
using clock = std::chrono::steady_clock;
using timer = asio::basic_waitable_timer<clock, asio::wait_traits<clock>, executor>;

constexpr std::uint32_t max_request_head = 64 * 1024;
constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// Reads a request, sends its response, and so on. Everything runs on the socket's strand.
class connection : public std::enable_shared_from_this<connection> {
 public:
  connection(tcp_socket socket, const handler& receive, const options& settings)
      : socket_(std::move(socket)),
        receive_(receive),
        settings_(settings),
        idle_timer_(socket_.get_executor().get_inner_executor()) {}

  void start(asio::ssl::context* tls) {
    if (settings_.connection_timeout.count() != 0) watch_idleness();
    if (tls == nullptr) return next_request();
    tls_.emplace(socket_, *tls);
    tls_->async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](error_code error) {
      if (!error) self->next_request();
    });
  }

 private:
  /// One handler type for every transfer, so that Asio's operations are compiled once.
  struct continuation {
    std::shared_ptr<connection> self;
    void (connection::*next)(std::size_t);

    void operator()(error_code error, std::size_t size) const {
      if (!error) ((*self).*next)(size);
    }
  };
  enum class ending : std::uint8_t { keep_alive, close, stall };

  continuation then(void (connection::*next)(std::size_t)) { return {shared_from_this(), next}; }

  /// One timer that seldom fires, so that a request only has to note the time.
  void watch_idleness() {
    const auto now = clock::now();
    const auto deadline = idle_since_.value_or(now) + settings_.connection_timeout;
    if (error_code ignored; deadline <= now) return static_cast<void>(ignored = socket_.close(ignored));
    idle_timer_.expires_at(deadline);
    idle_timer_.async_wait(
        asio::bind_executor(socket_.get_executor(), [weak = weak_from_this()](error_code error) {
          if (const auto self = weak.lock(); self && !error) self->watch_idleness();
        }));
  }

  void next_request() {
    idle_since_ = clock::now();
    parser_.emplace();
    parser_->header_limit(max_request_head);
    parser_->body_limit(max_request_body);
    request_ = std::make_shared<request>();
    parse(0);
  }

  void parse(std::size_t received) {
    if (received != 0 || !input_.empty()) idle_since_.reset();
    input_.append(buffer_.data(), received);
    while (!input_.empty() && !parser_->is_done()) {
      error_code error;
      const bool in_head = !parser_->is_header_done();
      const std::size_t used = parser_->put(asio::buffer(std::as_const(input_)), error);
      if (in_head) request_->head.append(input_, 0, used);
      input_.erase(0, used);
      if (error == beast_http::error::need_more) break;
      if (error) return reject(error);
    }
    if (parser_->is_done()) return dispatch();
    if (tls_) return tls_->async_read_some(asio::buffer(buffer_), then(&connection::parse));
    socket_.async_read_some(asio::buffer(buffer_), then(&connection::parse));
  }

  void reject(error_code error) {
    ending_ = ending::close;
    gzip_ = false;
    send(text_response(error == beast_http::error::body_limit ? 413 : 400, "Error: " + error.message()), {});
  }

  void dispatch() {
    auto& message = parser_->get();
    request_->method = message.method_string();
    request_->target = message.target();
    for (const auto& field : message) request_->headers.emplace_back(field.name_string(), field.value());
    request_->body = std::move(message.body());
    ending_ = parser_->keep_alive() ? ending::keep_alive : ending::close;
    gzip_ = settings_.gzip && request_->header_item("Accept-Encoding", "gzip");
    receive_(std::exchange(request_, nullptr),
             [self = shared_from_this()](response reply, const fault& damage) {
               asio::post(self->socket_.get_executor(), [self, reply = std::move(reply), damage]() mutable {
                 self->send(std::move(reply), damage);
               });
             });
  }

  void send(response reply, const fault& damage) {
    using enum fault::kind;
    wire_message wire{damage.what == raw_reply ? damage.reply : std::string()};
    const bool damages_body = damage.what == cut_body || damage.what == stall_body;
    try {
      if (damage.what == none || damages_body) {
        wire = encode(std::move(reply), gzip_, ending_ == ending::keep_alive);
      }
    } catch (const std::exception&) {
      return;  // Out of memory. Dropping the connection is all that is left.
    }
    if (damage.what != none) {
      ending_ = damage.what == stall || damage.what == stall_body ? ending::stall : ending::close;
    }
    allowance_ = damages_body ? wire.head_size + std::min(damage.bytes, unlimited / 2) : unlimited;
    output_ = std::move(wire.start);
    rest_ = std::move(wire.rest);
    write();
  }

  void write() {
    const auto bytes = asio::buffer(std::as_const(output_), allowance_);
    allowance_ -= bytes.size();
    if (tls_) return asio::async_write(*tls_, bytes, then(&connection::written));
    asio::async_write(socket_, bytes, then(&connection::written));
  }

  void written(std::size_t /*size*/) {
    output_.clear();
    if (!rest_ || allowance_ == 0) return finish();
    try {
      if (!rest_(output_)) rest_ = nullptr;
    } catch (const std::exception&) {
      return;  // The head has gone out, so a broken body is the only way left to fail.
    }
    write();
  }

  void finish() {
    rest_ = nullptr;
    output_.shrink_to_fit();
    if (ending_ == ending::keep_alive) return next_request();
    error_code ignored;
    if (ending_ == ending::close) ignored = socket_.shutdown(tcp::socket::shutdown_send, ignored);
    discard(0);
  }

  /// Waits for the client to close. Closing first with input unread would reset what was just sent.
  void discard(std::size_t /*size*/) {
    if (tls_ && ending_ == ending::stall) {
      return tls_->async_read_some(asio::buffer(buffer_), then(&connection::discard));
    }
    socket_.async_read_some(asio::buffer(buffer_), then(&connection::discard));
  }

  tcp_socket socket_;
  std::optional<asio::ssl::stream<tcp_socket&>> tls_;
  const handler& receive_;
  const options& settings_;
  timer idle_timer_;
  /// Set while no request has begun.
  std::optional<clock::time_point> idle_since_;

  std::array<char, 65536> buffer_{};
  std::string input_;
  std::optional<beast_http::request_parser<beast_http::string_body>> parser_;
  std::shared_ptr<request> request_;

  bool gzip_ = false;
  ending ending_ = ending::close;
  std::string output_;
  producer rest_;
  /// How many more bytes a fault lets through.
  std::size_t allowance_ = unlimited;
};

}  // namespace

struct listener::state {
  explicit state(options given) : settings(std::move(given)) {}

  void accept() {
    acceptor.async_accept(asio::make_strand(context), [this](error_code error, tcp_socket socket) {
      // Most likely out of file descriptors, which spinning would not cure.
      if (error) return after(std::chrono::milliseconds(10), [this] { accept(); });
      ++accepted;
      error = socket.set_option(tcp::no_delay(true), error);
      const strand own = socket.get_executor();
      asio::post(own, [this, made = std::make_shared<connection>(std::move(socket), receive, settings)] {
        made->start(tls ? &*tls : nullptr);
      });
      accept();
    });
  }

  void after(std::chrono::microseconds delay, std::function<void()> task) {
    if (delay.count() == 0) return asio::post(context, std::move(task));
    const auto alarm = std::make_shared<timer>(context, delay);
    alarm->async_wait([alarm, task = std::move(task)](error_code error) {
      if (!error) task();
    });
  }

  options settings;
  handler receive;
  std::string certificate;
  std::optional<asio::ssl::context> tls;
  asio::io_context context;
  asio::basic_socket_acceptor<tcp, executor> acceptor{context};
  std::uint16_t port = 0;
  std::atomic<std::size_t> accepted = 0;
  std::vector<std::jthread> threads;
};

listener::listener(const options& settings) : state_(std::make_unique<state>(settings)) {
  if (settings.tls) {
    const identity self = make_loopback_identity();
    state_->certificate = self.certificate_pem;
    state_->tls.emplace(asio::ssl::context::tls_server);
    state_->tls->use_certificate_chain(asio::buffer(self.certificate_pem));
    state_->tls->use_private_key(asio::buffer(self.key_pem), asio::ssl::context::pem);
  }
  auto& acceptor = state_->acceptor;
  acceptor.open(tcp::v4());
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  acceptor.bind({asio::ip::address_v4::loopback(), settings.port});
  acceptor.listen(asio::socket_base::max_listen_connections);
  state_->port = acceptor.local_endpoint().port();
}

listener::~listener() {
  stop();
}

void listener::start(handler receive) {
  state_->receive = std::move(receive);
  state_->accept();
  for (unsigned i = 0; i < state_->settings.threads; ++i) {
    state_->threads.emplace_back([this] { state_->context.run(); });
  }
}

void listener::stop() {
  state_->context.stop();
  state_->threads.clear();
}

void listener::after(std::chrono::microseconds delay, std::function<void()> task) {
  state_->after(delay, std::move(task));
}

std::uint16_t listener::port() const {
  return state_->port;
}

const std::string& listener::certificate_pem() const {
  return state_->certificate;
}

std::size_t listener::connections_accepted() const {
  return state_->accepted;
}

}  // namespace tm1flow::emulator::http
