#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace tm1flow::emulator::http {

/// Compresses one stream, piece by piece.
class gzip_writer {
 public:
  void write(std::string_view piece, bool is_last, std::string& out);

 private:
  std::shared_ptr<z_stream_s> stream_;
};

/// Refuses damaged input, and output of more than `limit` bytes.
std::string gunzip(std::string_view compressed, std::size_t limit);

}  // namespace tm1flow::emulator::http
