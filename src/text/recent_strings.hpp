#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "text/string_index.hpp"

namespace tm1flow::text {

/// A cache in front of a `string_index`, which finds a short string without hashing or comparing it byte by
/// byte.
class recent_strings {
 public:
  /// Always with the same `index`.
  std::uint32_t intern(std::string_view text, string_index& index) {
    if (text.size() > sizeof(key::words) || text.empty()) return index.intern(text);
    if (entries_.empty()) entries_.resize(std::size_t{1} << bits);
    const key wanted = key_of(text);
    const std::uint64_t mixed =
        (wanted.words[0] ^ std::rotl(wanted.words[1], 21) ^ std::rotl(wanted.words[2], 43)) *
        0x9e3779b97f4a7c15;
    entry& found = entries_[mixed >> (64 - bits)];
    const bool is_there = ((found.text.words[0] ^ wanted.words[0]) | (found.text.words[1] ^ wanted.words[1]) |
                           (found.text.words[2] ^ wanted.words[2]) | (found.size ^ text.size())) == 0;
    if (!is_there) found = {wanted, static_cast<std::uint32_t>(text.size()), index.intern(text)};
    return found.code;
  }

 private:
  static constexpr unsigned bits = 10;

  /// Pieces of a string that may overlap. With its size, they say all of it.
  struct key {
    std::array<std::uint64_t, 3> words{};
  };
  struct entry {
    key text;
    std::uint32_t size = 0;
    std::uint32_t code = 0;
  };

  template <class Piece>
  static key pieces_of(std::string_view text) {
    const auto at = [&](std::size_t offset) {
      Piece piece = 0;
      std::memcpy(&piece, text.data() + offset, sizeof piece);
      return std::uint64_t{piece};
    };
    const std::size_t last = text.size() - sizeof(Piece);
    return {{at(0), at(last / 2), at(last)}};
  }

  static key key_of(std::string_view text) {
    if (text.size() >= 8) return pieces_of<std::uint64_t>(text);
    return text.size() >= 4 ? pieces_of<std::uint32_t>(text) : pieces_of<std::uint8_t>(text);
  }

  std::vector<entry> entries_;
};

}  // namespace tm1flow::text
