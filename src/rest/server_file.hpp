#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "rest/model_cache.hpp"
#include "stage/spool.hpp"

namespace tm1flow::rest {

/// A file of ours on the server, under a new name. Once any call has begun, `remove` must follow.
class server_file {
 public:
  server_file(service tm1, file_support support);

  std::string name_in_process() const;

  awaitable<void> create(std::stop_token stop);
  /// Creates it with this content, in parts if the server takes no more at once and allows that.
  awaitable<void> upload(const stage::spool& content, std::stop_token stop);
  /// One attempt. `receive` gets its pieces on a worker.
  awaitable<void> download(std::function<void(std::string_view)> receive, std::stop_token stop);
  /// Never throws, and ignores cancellation.
  awaitable<void> remove();

 private:
  awaitable<void> try_create(bool& was_tried, std::stop_token stop);
  awaitable<rest_reply> send_bytes(rest_request request, const stage::spool& content, std::uint64_t start,
                                   std::uint64_t size, std::stop_token stop);
  awaitable<void> upload_in_parts(const stage::spool& content, std::uint64_t part_size, std::stop_token stop);
  std::string folder() const;
  std::string path() const;

  service tm1_;
  file_support support_;
  std::string name_;
  bool may_exist_ = false;
  std::string open_upload_;
};

}  // namespace tm1flow::rest
