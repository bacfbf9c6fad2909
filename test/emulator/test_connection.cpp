#include "emulator/test_connection.hpp"

#include <array>
#include <optional>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/host_name_verification.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#define ZLIB_CONST
#include <zlib.h>

namespace tm1flow::emulator::testing {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr int gzip_window = 16 + MAX_WBITS;
constexpr std::size_t largest_body = std::size_t{16} << 20U;

std::string run_zlib(z_stream& stream, int (*step)(z_streamp, int), int (*end)(z_streamp),
                     std::string_view input) {
  std::string output(largest_body, '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
  const int status = step(&stream, Z_FINISH);
  end(&stream);
  if (status != Z_STREAM_END) throw std::runtime_error("broken gzip");
  return output.substr(0, stream.total_out);
}

/// Takes one response off the front of `input`, calling `refill` for more.
reply take_reply(std::string& input, const std::function<bool()>& refill) {
  http::response_parser<http::string_body> parser;
  parser.body_limit(largest_body);
  while (!parser.is_done()) {
    error_code error = http::error::need_more;
    if (!input.empty()) input.erase(0, parser.put(asio::buffer(input), error));
    if (error && (error != http::error::need_more || !refill())) throw boost::system::system_error(error);
  }
  reply result{parser.get().result_int(), {}, parser.get().body()};
  for (const auto& field : parser.get()) result.headers.emplace(field.name_string(), field.value());
  if (result.header("Content-Encoding") == "gzip") {
    z_stream stream{};
    inflateInit2(&stream, gzip_window);
    result.body = run_zlib(stream, inflate, inflateEnd, result.body);
  }
  return result;
}

}  // namespace

std::string reply::header(const std::string& name) const {
  return headers.contains(name) ? headers.at(name) : "";
}

reply parse_reply(std::string_view bytes) {
  std::string input(bytes);
  return take_reply(input, [] { return false; });
}

std::string gzipped(std::string_view plain) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY);
  return run_zlib(stream, deflate, deflateEnd, plain);
}

struct test_connection::state {
  bool refill() {
    std::array<char, 65536> buffer;
    error_code error;
    input.append(buffer.data(), tls ? tls->read_some(asio::buffer(buffer), error)
                                    : socket.read_some(asio::buffer(buffer), error));
    return !error;
  }

  static asio::io_context& shared_context() {
    static asio::io_context context;
    return context;
  }

  tcp::socket socket{shared_context()};
  std::optional<asio::ssl::context> trust;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  std::string input;
};

test_connection::test_connection(const server& target, const std::string& host)
    : state_(std::make_unique<state>()) {
  state_->socket.connect({asio::ip::address_v4::loopback(), target.port()});
  const std::string certificate = target.certificate_pem();
  if (certificate.empty()) return;
  state_->trust.emplace(asio::ssl::context::tls_client).add_certificate_authority(asio::buffer(certificate));
  auto& tls = state_->tls.emplace(state_->socket, *state_->trust);
  tls.set_verify_mode(asio::ssl::verify_peer);
  tls.set_verify_callback(asio::ssl::host_name_verification(host));
  tls.handshake(asio::ssl::stream_base::client);
}

test_connection::~test_connection() = default;

void test_connection::write(std::string_view bytes) {
  if (state_->tls) {
    asio::write(*state_->tls, asio::buffer(bytes));
  } else {
    asio::write(state_->socket, asio::buffer(bytes));
  }
}

reply test_connection::read_reply() {
  return take_reply(state_->input, [this] { return state_->refill(); });
}

std::string test_connection::give_up() {
  state_->socket.shutdown(tcp::socket::shutdown_send);
  return read_until_closed();
}

std::string test_connection::read_until_closed() {
  while (state_->refill()) {
  }
  return std::exchange(state_->input, {});
}

}  // namespace tm1flow::emulator::testing
