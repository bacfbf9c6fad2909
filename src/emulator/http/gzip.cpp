#include "emulator/http/gzip.hpp"

#include <array>

#define ZLIB_CONST
#include <zlib.h>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::http {
namespace {

constexpr int gzip_format = 16;

std::shared_ptr<z_stream> new_stream(int (*end)(z_streamp)) {
  return {new z_stream{}, [end](z_stream* stream) {
            end(stream);
            delete stream;
          }};
}

/// Runs `input` through `step` until that stops filling the buffer, and gives zlib's last status.
int pump(z_stream& stream, int (*step)(z_streamp, int), int flush, std::string_view input, std::string& out,
         std::size_t limit) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  std::array<char, 16384> buffer;
  int status = Z_OK;
  do {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    status = step(&stream, flush);
    out.append(buffer.data(), buffer.size() - stream.avail_out);
    if (out.size() > limit) throw refusal(413, "The request is too large.");
  } while (stream.avail_out == 0 && status != Z_STREAM_END);
  stream.next_out = nullptr;
  return status;
}

}  // namespace

void gzip_writer::write(std::string_view piece, bool is_last, std::string& out) {
  if (!stream_) {
    // Setting up the full tables would cost a short reply more than compressing it.
    const bool is_short = is_last && piece.size() < 2048;
    stream_ = new_stream(deflateEnd);
    if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, gzip_format + (is_short ? 10 : MAX_WBITS),
                     is_short ? 3 : 8, Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  pump(*stream_, deflate, is_last ? Z_FINISH : Z_NO_FLUSH, piece, out, out.max_size());
}

std::string gunzip(std::string_view compressed, std::size_t limit) {
  const auto stream = new_stream(inflateEnd);
  if (inflateInit2(stream.get(), gzip_format + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  std::string plain;
  if (pump(*stream, inflate, Z_NO_FLUSH, compressed, plain, limit) != Z_STREAM_END) {
    throw bad_request("The request's body is not valid gzip.");
  }
  return plain;
}

}  // namespace tm1flow::emulator::http
