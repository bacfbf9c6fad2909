#include "session/server_error.hpp"

#include <algorithm>

#include <boost/json/parse.hpp>

#include "text/wording.hpp"

namespace tm1flow::session {
namespace {

constexpr std::size_t max_error_body = 1 << 20;
constexpr std::size_t max_text_in_message = 2000;

std::string message_in(std::string_view body, std::string_view content_type) {
  boost::json::error_code ignored;
  const auto document = boost::json::parse(body, ignored);
  const auto* const message = document.find_pointer("/error/message", ignored);
  if (message != nullptr && message->is_string()) return std::string(text::trim(message->get_string()));
  // A gateway's HTML says no more than its status does.
  return content_type.starts_with("text/plain") ? std::string(text::trim(body)) : std::string();
}

}  // namespace

awaitable<void> throw_server_error(http::response& reply, int status, std::string request_name,
                                   std::stop_token stop) {
  std::string server_text;
  try {
    const std::string body = co_await reply.read_all(max_error_body, stop);
    server_text = message_in(body, reply.head()["content-type"]);
  } catch (const error& failure) {
    if (failure.code() == errc::cancelled) throw;  // Otherwise the status is the better thing to report.
  }

  std::string message = "HTTP " + std::to_string(status) + " from " + request_name;
  if (!server_text.empty()) message += ": " + server_text.substr(0, max_text_in_message);
  std::ranges::replace_if(message, [](unsigned char c) { return c < ' '; }, ' ');
  if (server_text.find("SystemOutOfMemory") != std::string::npos) {
    message +=
        ". The query is too large for the server: cut it into smaller slices with param_set_mdx_list, or add "
        "NON EMPTY";
  }
  throw error(errc::server, message, status, server_text);
}

}  // namespace tm1flow::session
