#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <boost/unordered/unordered_flat_set.hpp>

#include <tm1flow/cells.hpp>

namespace tm1flow::text {

/// Numbers distinct strings in order of arrival, at about 24 bytes each beyond their text.
class string_index {
 public:
  string_index() = default;
  string_index(const string_index&) = delete;
  string_index& operator=(const string_index&) = delete;

  /// The string's code, which is new if it equals the old size.
  std::uint32_t intern(std::string_view text) {
    const probe wanted = probe_for(text);
    const auto found = entries_.find(wanted);
    if (found != entries_.end()) return found->code;
    return entries_.insert({wanted.hash, strings_.add(text)}).first->code;
  }

  std::optional<std::uint32_t> find(std::string_view text) const {
    const auto found = entries_.find(probe_for(text));
    return found != entries_.end() ? std::optional(found->code) : std::nullopt;
  }

  const string_table& strings() const { return strings_; }

 private:
  /// With its hash, so that the table can grow without reading any text.
  struct entry {
    std::uint32_t hash;
    std::uint32_t code;
  };
  struct probe {
    std::uint32_t hash;
    std::string_view text;
  };
  struct by_text {
    using is_transparent = void;

    std::size_t operator()(const auto& key) const { return key.hash; }
    bool operator()(const entry& a, const entry& b) const { return a.code == b.code; }
    bool operator()(const probe& a, const entry& b) const {
      return a.hash == b.hash && a.text == (*strings)[b.code];
    }

    const string_table* strings;
  };

  static probe probe_for(std::string_view text) {
    return {static_cast<std::uint32_t>(std::hash<std::string_view>()(text)), text};
  }

  string_table strings_;
  boost::unordered_flat_set<entry, by_text, by_text> entries_{0, by_text{&strings_}, by_text{&strings_}};
};

}  // namespace tm1flow::text
