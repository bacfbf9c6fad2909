#include <algorithm>

#include "http/message.hpp"
#include "support/files.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(http_message_test)

namespace {

using namespace std::string_literals;

// "hello", as gzip writes it.
const std::string hello_gzip =
    "\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\x48\xcd\xc9\xc9\x07\0\x86\xa6\x10\x36\x05\0\0\0"s;

/// The body, when the bytes arrive `step` at a time and then end.
std::string body_of(std::string_view bytes, std::size_t step) {
  http::response_parser parser;
  std::string body;
  while (!parser.received_all()) {
    const std::string_view piece = bytes.substr(0, step);
    bytes.remove_prefix(piece.size());
    std::ranges::copy(piece, parser.prepare(piece.size()).begin());
    piece.empty() ? parser.commit_end() : parser.commit(piece.size());
    if (!parser.has_head()) continue;
    for (auto part = parser.take(); !part.empty(); part = parser.take()) body += part;
  }
  return body;
}

std::string gzipped(const std::string& body) {
  return "HTTP/1.1 200 OK\r\nContent-Encoding: GZip\r\n\r\n" + body;
}

const std::string counted = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello";
const std::string chunked =
    "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3;x=y\r\nllo\r\n0\r\n\r\n";

}  // namespace

BOOST_AUTO_TEST_CASE(every_framing_gives_the_body_however_it_arrives) {
  for (const std::string& bytes : {counted, chunked, "HTTP/1.0 200 OK\r\n\r\nhello"s,
                                   "HTTP/1.1 100 Continue\r\n\r\n" + counted, gzipped(hello_gzip)}) {
    for (std::size_t step = 1; step <= bytes.size(); ++step) {
      BOOST_REQUIRE_EQUAL(body_of(bytes, step), "hello");
    }
  }
  BOOST_TEST(body_of(gzipped(hello_gzip + hello_gzip), 7) == "hellohello");
}

BOOST_AUTO_TEST_CASE(a_response_that_ends_early_is_a_lost_connection) {
  for (const std::string& bytes : {counted, chunked}) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      BOOST_REQUIRE_EQUAL(error_of([&] { body_of(bytes.substr(0, size), 1000); }).code(),
                          errc::connection_lost);
    }
  }
  for (std::size_t size = 1; size < hello_gzip.size(); ++size) {
    BOOST_REQUIRE_EQUAL(error_of([&] { body_of(gzipped(hello_gzip.substr(0, size)), 1000); }).code(),
                        errc::connection_lost);
  }
}

BOOST_AUTO_TEST_CASE(what_is_not_http_or_gzip_is_refused) {
  std::string damaged = hello_gzip;
  damaged[18] ^= 1;
  for (const std::string& bytes :
       {"SSH-2.0-Server\r\n\r\n"s, gzipped(damaged), "HTTP/1.1 200 OK\r\nContent-Encoding: br\r\n\r\nx"s,
        "HTTP/1.1 200 OK\r\nX: " + std::string(300'000, 'x')}) {
    BOOST_TEST(error_of([&] { body_of(bytes, 8192); }).code() == errc::protocol);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
