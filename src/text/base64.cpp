#include "text/base64.hpp"

#include <openssl/evp.h>

namespace tm1flow::text {
namespace {

std::optional<std::string> convert(decltype(EVP_EncodeBlock)* block, std::string_view input) {
  std::string output(input.size() * 2 + 8, '\0');
  const int length =
      block(reinterpret_cast<unsigned char*>(output.data()),
            reinterpret_cast<const unsigned char*>(input.data()), static_cast<int>(input.size()));
  if (length < 0) return std::nullopt;
  output.resize(static_cast<std::size_t>(length));
  return output;
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  return *convert(EVP_EncodeBlock, bytes);
}

std::optional<std::string> from_base64(std::string_view text) {
  auto bytes = convert(EVP_DecodeBlock, text);
  // OpenSSL decodes padding as zero bytes.
  const std::size_t padding = text.ends_with("==") ? 2 : static_cast<std::size_t>(text.ends_with('='));
  if (bytes) bytes->resize(bytes->size() - padding);
  return bytes;
}

}  // namespace tm1flow::text
