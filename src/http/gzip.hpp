#pragma once

#include <array>
#include <string_view>

#include <zlib.h>

namespace tm1flow::http {

/// Inflates a gzip stream piece by piece.
class gunzip {
 public:
  gunzip();
  gunzip(const gunzip&) = delete;
  gunzip& operator=(const gunzip&) = delete;
  ~gunzip();

  /// Consumes some of `input`, and returns output that is valid until the next call. Empty once `input` is
  /// used up.
  std::string_view inflate(std::string_view& input);
  /// Whether the input so far stops short of a stream's end and its checksum.
  bool unfinished() const { return stream_.total_in > 0; }

 private:
  z_stream stream_{};
  std::array<char, 65536> output_;
};

}  // namespace tm1flow::http
