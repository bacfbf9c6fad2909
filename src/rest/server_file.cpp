#include "rest/server_file.hpp"

#include <algorithm>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "text/escape.hpp"

namespace tm1flow::rest {

namespace json = boost::json;
namespace {

constexpr std::uint64_t largest_part = 100 << 20;
constexpr std::uint64_t smallest_part = 4 << 10;
constexpr std::uint64_t piece_size = 512 << 10;

bool is_too_large(const error& failure) {
  return failure.code() == errc::server && failure.http_status() == 413;
}

awaitable<std::string_view> read_piece(service tm1, const stage::spool& content, std::uint64_t start,
                                       std::uint64_t size, std::string& piece) {
  piece.resize(std::min(size, piece_size));
  co_await async::offload(tm1.workers, [&] { content.read_items(start, std::span(piece)); });
  co_return piece;
}

awaitable<void> read_pieces(service tm1, session::exchange& call,
                            const std::function<void(std::string_view)>& receive, std::stop_token stop) {
  co_await call.start();
  http::response& reply = call.reply();
  while (!reply.at_end()) {
    co_await reply.fill(stop, http::response::amount::full_buffer);
    co_await async::offload(tm1.workers, [&] {
      for (std::string_view piece = reply.take(); !piece.empty(); piece = reply.take()) receive(piece);
    });
  }
}

json::object part_of(const rest_reply& reply) {
  try {
    const json::value part = json::parse(reply.body);
    return {{"PartNumber", part.at("PartNumber")}, {"ETag", part.at("@odata.etag")}};
  } catch (const std::exception&) {
    throw error(errc::protocol, "the reply to the upload of a part is not the JSON that TM1 sends");
  }
}

}  // namespace

server_file::server_file(service tm1, file_support support)
    : tm1_(tm1), support_(support), name_("tm1flow-" + os::unique_token() + ".csv") {}

std::string server_file::name_in_process() const {
  return support_.is_v12 ? name_ : name_ + ".blb";
}

std::string server_file::folder() const {
  return support_.is_v12 ? "Contents('Files')/Contents" : "Contents('Blobs')/Contents";
}

std::string server_file::path() const {
  return folder() + text::odata_key(name_);
}

awaitable<void> server_file::try_create(bool& was_tried, std::stop_token stop) {
  const json::object document{{"@odata.type", "#ibm.tm1.api.v1.Document"}, {"ID", name_}, {"Name", name_}};
  session::exchange call(tm1_.sessions, repeatable_request("POST", folder(), json::serialize(document)),
                         std::move(stop));
  const bool may_be_there = std::exchange(was_tried, true);
  try {
    co_await call.read_all();
  } catch (const error& failure) {
    if (!may_be_there || !is_refusal(failure)) throw;
  }
}

awaitable<void> server_file::create(std::stop_token stop) {
  may_exist_ = true;
  bool was_tried = false;
  co_await tm1_.sessions.retry([&] { return try_create(was_tried, stop); }, stop);
}

awaitable<rest_reply> server_file::send_bytes(rest_request request, const stage::spool& content,
                                              std::uint64_t start, std::uint64_t size, std::stop_token stop) {
  std::string piece;
  http::upload body;
  body.size = size;
  body.read = [&](std::uint64_t offset) {
    return read_piece(tm1_, content, start + offset, size - offset, piece);
  };
  co_return co_await send(tm1_, request, stop, &body);
}

awaitable<void> server_file::upload(const stage::spool& content, std::stop_token stop) {
  co_await create(stop);
  if (support_.is_v12 && content.size() > largest_part) {
    co_return co_await upload_in_parts(content, largest_part, stop);
  }
  try {
    co_await send_bytes(repeatable_request("PUT", path() + "/Content"), content, 0, content.size(), stop);
    co_return;
  } catch (const error& failure) {
    if (!is_too_large(failure)) throw;
    if (!support_.is_v12) {
      throw with_place("the server takes no file of " + std::to_string(content.size()) +
                           " bytes; use smaller slices, or use_blob: false. ",
                       failure);
    }
  }
  co_await upload_in_parts(content, content.size() / 2 + 1, stop);
}

awaitable<void> server_file::upload_in_parts(const stage::spool& content, std::uint64_t part_size,
                                             std::stop_token stop) {
  const auto read = [&](const json::object& reply, session::exchange&) {
    open_upload_ = path() + "/Content/!uploads" + text::odata_key(reply.at("UploadID").as_string());
  };
  co_await fetch(tm1_, repeatable_request("POST", path() + "/Content/mpu.CreateMultipartUpload", "{}"), read,
                 stop);

  // A part that is sent twice does no harm, since only those that are listed count.
  json::array parts;
  for (std::uint64_t start = 0; start < content.size();) {
    const std::uint64_t size = std::min(part_size, content.size() - start);
    try {
      const rest_reply reply = co_await send_bytes(repeatable_request("POST", open_upload_ + "/Parts"),
                                                   content, start, size, stop);
      parts.emplace_back(part_of(reply));
      start += size;
    } catch (const error& failure) {
      if (!is_too_large(failure) || size <= smallest_part) throw;
      part_size = size / 2;
    }
  }
  json::object list;
  list["Parts"] = std::move(parts);
  co_await send(tm1_, repeatable_request("POST", open_upload_ + "/mpu.Complete", json::serialize(list)),
                stop);
  open_upload_.clear();
}

awaitable<void> server_file::download(std::function<void(std::string_view)> receive, std::stop_token stop) {
  session::exchange call(tm1_.sessions, rest_request("GET", path() + "/Content"), stop);
  co_await async::finally(read_pieces(tm1_, call, receive, stop), call.finish());
}

awaitable<void> server_file::remove() {
  if (!open_upload_.empty()) co_await discard(tm1_, std::exchange(open_upload_, {}));
  if (std::exchange(may_exist_, false)) co_await discard(tm1_, path());
}

}  // namespace tm1flow::rest
