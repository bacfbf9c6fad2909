#include "http/gzip.hpp"

#include <new>

#include <tm1flow/error.hpp>

namespace tm1flow::http {

gunzip::gunzip() {
  constexpr int gzip_wrapper = 16;
  if (inflateInit2(&stream_, gzip_wrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

gunzip::~gunzip() {
  inflateEnd(&stream_);
}

std::string_view gunzip::inflate(std::string_view& input) {
  stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
  stream_.avail_out = static_cast<uInt>(output_.size());
  do {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    const int result = ::inflate(&stream_, Z_NO_FLUSH);
    input.remove_prefix(input.size() - stream_.avail_in);
    if (result == Z_STREAM_END) {
      inflateReset(&stream_);  // Another member may follow.
    } else if (result != Z_OK && result != Z_BUF_ERROR) {
      throw error(errc::protocol, "the reply's gzip data is damaged");
    }
  } while (!input.empty() && stream_.avail_out > 0);
  return {output_.data(), output_.size() - stream_.avail_out};
}

}  // namespace tm1flow::http
