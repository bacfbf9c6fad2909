#include "http/message.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

#include <boost/beast/http/basic_parser.hpp>

#include "base/failure.hpp"
#include "http/gzip.hpp"
#include "text/names.hpp"

namespace tm1flow::http {
namespace beast = boost::beast;
namespace {

constexpr std::uint32_t max_head_size = 256 << 10;
// Small enough for a piece, its cells and their text to stay in the processor's cache.
constexpr std::size_t max_piece_size = 64 << 10;

/// Beast's parser, made to leave the body in the input buffer.
class framing final : public beast::http::basic_parser<false> {
 public:
  framing() {
    header_limit(max_head_size);
    body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  response_head head;
  /// The body bytes that the last `put` found.
  std::string_view piece;

 private:
  using error_code = beast::error_code;
  using string_view = beast::string_view;

  void on_response_impl(int code, string_view, int, error_code&) override { head.status = code; }
  void on_field_impl(beast::http::field, string_view name, string_view value, error_code&) override {
    if (!is_header_done()) head.headers.emplace_back(text::fold(name), value);
  }
  std::size_t on_body_impl(string_view body, error_code&) override {
    piece = body;
    return body.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, string_view body, error_code& ec) override {
    return on_body_impl(body, ec);
  }
  void on_request_impl(beast::http::verb, string_view, string_view, int, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, string_view, error_code&) override {}
  void on_finish_impl(error_code&) override {}
};

[[noreturn]] void cut_short() {
  throw error(errc::connection_lost, "the reply was cut short");
}

}  // namespace

std::string format_request(std::string_view method, std::string_view target, const header_list& headers,
                           std::string_view body, std::uint64_t more_bytes) {
  if (method != "GET" && method != "POST" && method != "PATCH" && method != "PUT" && method != "DELETE") {
    refuse("the method must be GET, POST, PATCH, PUT or DELETE");
  }
  std::string request;
  request.reserve(target.size() + body.size() + 512);
  request.append(method).append(" ").append(target).append(" HTTP/1.1\r\n");
  for (const auto& header : headers) {
    if (std::ranges::any_of(header.second, [](unsigned char c) { return c < ' '; })) {
      refuse("the header " + header.first + " must not hold control characters");
    }
    request.append(header.first).append(": ").append(header.second).append("\r\n");
  }
  // TM1 refuses chunked uploads.
  request.append("Content-Length: ")
      .append(std::to_string(body.size() + more_bytes))
      .append("\r\n\r\n")
      .append(body);
  return request;
}

std::string_view response_head::operator[](std::string_view lower_case_name) const {
  const auto found = std::ranges::find(headers, lower_case_name, &header_list::value_type::first);
  return found == headers.end() ? std::string_view() : found->second;
}

/// The buffer holds, in order: bytes already taken, `body`, spent chunk headers, `unparsed`, free room.
class response_parser::impl {
 public:
  void make_room(std::size_t size) {
    if (body.empty() || end() + size > buffer_.get() + capacity_) {
      const std::size_t needed = body.size() + unparsed.size() + size;
      auto larger = needed > capacity_ ? std::make_unique_for_overwrite<char[]>(needed) : nullptr;
      char* const front = larger ? larger.get() : buffer_.get();
      body = move_to(front, body);
      unparsed = move_to(front + body.size(), unparsed);
      if (larger) {
        buffer_ = std::move(larger);
        capacity_ = needed;
      }
    }
  }

  void parse() {
    while (!unparsed.empty() && !frame->is_done()) {
      beast::error_code failure;
      frame->piece = {};
      unparsed.remove_prefix(frame->put(boost::asio::buffer(unparsed), failure));
      if (failure == beast::http::error::need_more) {
        if (unparsed.size() <= max_head_size) return;
        failure = beast::http::error::header_limit;
      }
      if (failure) throw error(errc::protocol, "the reply is not HTTP (" + failure.message() + ')');
      if (!frame->piece.empty()) keep(frame->piece);
      if (frame->is_done() && frame->head.status < 200) frame.emplace();  // An interim response.
    }
  }

  std::string_view take() {
    const std::string_view encoding = frame->head["content-encoding"];
    if (encoding.empty() || beast::iequals(encoding, "identity")) {
      const std::string_view piece = body.substr(0, max_piece_size);
      body.remove_prefix(piece.size());
      return piece;
    }
    if (!beast::iequals(encoding, "gzip")) {
      throw error(errc::protocol, "the reply has the unknown encoding " + std::string(encoding));
    }
    if (!inflater_) inflater_ = std::make_unique<gunzip>();
    const std::string_view piece = inflater_->inflate(body);
    if (piece.empty() && frame->is_done() && inflater_->unfinished()) cut_short();
    return piece;
  }

  char* end() { return writable(unparsed.data() + unparsed.size()); }

  std::optional<framing> frame{std::in_place};
  std::string_view body;
  std::string_view unparsed;

 private:
  char* writable(const char* place) { return buffer_.get() + (place - buffer_.get()); }

  static std::string_view move_to(char* place, std::string_view bytes) {
    if (!bytes.empty() && place != bytes.data()) std::memmove(place, bytes.data(), bytes.size());
    return {place, bytes.size()};
  }

  void keep(std::string_view piece) {
    if (body.empty()) body = piece.substr(0, 0);
    move_to(writable(body.data() + body.size()), piece);
    body = {body.data(), body.size() + piece.size()};
  }

  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::unique_ptr<gunzip> inflater_;
};

response_parser::response_parser() : impl_(std::make_unique<impl>()) {}
response_parser::response_parser(response_parser&&) noexcept = default;
response_parser& response_parser::operator=(response_parser&&) noexcept = default;
response_parser::~response_parser() = default;

std::span<char> response_parser::prepare(std::size_t size) {
  impl_->make_room(size);
  return {impl_->end(), size};
}

void response_parser::commit(std::size_t size) {
  impl_->unparsed = {impl_->unparsed.data(), impl_->unparsed.size() + size};
  impl_->parse();
}

void response_parser::commit_end() {
  if (received_all()) return;
  if (!impl_->frame->got_some()) throw error(errc::connection_lost, "the connection closed without a reply");
  beast::error_code failure;
  impl_->frame->put_eof(failure);
  if (failure) cut_short();
}

bool response_parser::has_head() const {
  return impl_->frame->is_header_done();
}

const response_head& response_parser::head() const {
  return impl_->frame->head;
}

bool response_parser::received_all() const {
  return impl_->frame->is_done();
}

bool response_parser::has_unread_body() const {
  return !impl_->body.empty();
}

bool response_parser::reusable() const {
  return received_all() && impl_->frame->keep_alive() && impl_->unparsed.empty();
}

std::string_view response_parser::take() {
  return impl_->take();
}

}  // namespace tm1flow::http
