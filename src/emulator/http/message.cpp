#include "emulator/http/message.hpp"

#include <algorithm>
#include <charconv>
#include <memory>

#include "emulator/http/gzip.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::http {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

bool same_token(std::string_view a, std::string_view b) {
  return a.size() == b.size() && text::same_name(a, b);
}

const char* reason(unsigned status) {
  constexpr std::pair<unsigned, const char*> reasons[] = {{200, "OK"},
                                                          {201, "Created"},
                                                          {202, "Accepted"},
                                                          {204, "No Content"},
                                                          {400, "Bad Request"},
                                                          {401, "Unauthorized"},
                                                          {404, "Not Found"},
                                                          {411, "Length Required"},
                                                          {413, "Payload Too Large"},
                                                          {501, "Not Implemented"},
                                                          {502, "Bad Gateway"}};
  const auto* found = std::ranges::find(reasons, status, &std::pair<unsigned, const char*>::first);
  return found != std::end(reasons) ? found->second : "Internal Server Error";
}

producer compressed(producer plain) {
  return [plain = std::move(plain), stream = std::make_shared<gzip_writer>(),
          piece = std::string()](std::string& out) mutable {
    piece.clear();
    const bool more = plain(piece);
    stream->write(piece, !more, out);
    return more;
  };
}

void append_chunk(std::string& out, std::string_view piece) {
  if (piece.empty()) return;
  char size[16];
  out.append(size, std::to_chars(size, std::end(size), piece.size(), 16).ptr);
  out.append("\r\n").append(piece).append("\r\n");
}

producer chunked(producer plain) {
  return [plain = std::move(plain), piece = std::string()](std::string& out) mutable {
    piece.clear();
    const bool more = plain(piece);
    append_chunk(out, piece);
    if (!more) out += "0\r\n\r\n";
    return more;
  };
}

}  // namespace

std::optional<std::string_view> request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (same_token(key, name)) return value;
  }
  return std::nullopt;
}

std::optional<std::string_view> request::header_item(std::string_view name, std::string_view item) const {
  for (const auto& [key, value] : headers) {
    if (!same_token(key, name)) continue;
    for (std::string_view rest = value; !rest.empty();) {
      const std::string_view entry = rest.substr(0, rest.find_first_of(",;"));
      rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
      const std::string_view label = entry.substr(0, entry.find('='));
      if (same_token(trimmed(label), item)) {
        return trimmed(entry.substr(std::min(label.size() + 1, entry.size())));
      }
    }
  }
  return std::nullopt;
}

response text_response(unsigned status, std::string content) {
  response result{status, {{"Content-Type", "text/plain; charset=utf-8"}}};
  if (content.empty()) return result;
  result.body = [content = std::move(content)](std::string& out) {
    out += content;
    return false;
  };
  return result;
}

response bytes_response(std::shared_ptr<const std::string> content, const char* type) {
  constexpr std::size_t piece_bytes = std::size_t{256} * 1024;
  return {200,
          {{"Content-Type", type}},
          [content = std::move(content), sent = std::size_t{0}](std::string& out) mutable {
            out.append(*content, std::exchange(sent, sent + piece_bytes), piece_bytes);
            return sent < content->size();
          }};
}

wire_message encode(response source, bool gzip, bool keep_alive) {
  if (gzip && source.body) {
    source.headers.emplace_back("Content-Encoding", "gzip");
    source.body = compressed(std::move(source.body));
  }
  std::string piece;
  const bool more = source.body && source.body(piece);

  wire_message result{"HTTP/1.1 " + std::to_string(source.status) + " " + reason(source.status) + "\r\n"};
  std::string& out = result.start;
  if (more) {
    out += "Transfer-Encoding: chunked\r\n";
  } else if (source.status != 204) {
    out += "Content-Length: " + std::to_string(piece.size()) + "\r\n";
  }
  out += keep_alive ? "Connection: keep-alive\r\n" : "Connection: close\r\n";
  for (const auto& [name, value] : source.headers) out.append(name).append(": ").append(value).append("\r\n");
  out += "Cache-Control: no-cache\r\nOData-Version: 4.0\r\n\r\n";
  result.head_size = out.size();
  if (more) {
    append_chunk(out, piece);
    result.rest = chunked(std::move(source.body));
  } else {
    out += piece;
  }
  return result;
}

}  // namespace tm1flow::emulator::http
