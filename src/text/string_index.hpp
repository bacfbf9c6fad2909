#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <boost/unordered/unordered_flat_set.hpp>

#include <tm1flow/cells.hpp>

namespace tm1flow::text {

/// Numbers distinct strings in order of arrival, at about 20 bytes each beyond their text.
class string_index {
 public:
  string_index() = default;
  string_index(const string_index&) = delete;
  string_index& operator=(const string_index&) = delete;

  /// The string's code, which is new if it equals the old size.
  std::uint32_t intern(std::string_view text) {
    const auto known = find(text);
    return known ? *known : *codes_.insert(strings_.add(text)).first;
  }

  std::optional<std::uint32_t> find(std::string_view text) const {
    const auto found = codes_.find(text);
    return found != codes_.end() ? std::optional(*found) : std::nullopt;
  }

  const string_table& strings() const { return strings_; }

 private:
  /// Hashes and compares a code as the text that it stands for.
  struct by_text {
    using is_transparent = void;
    using is_avalanching = void;

    std::string_view text(std::uint32_t code) const { return (*strings)[code]; }
    static std::string_view text(std::string_view itself) { return itself; }
    std::size_t operator()(const auto& key) const { return std::hash<std::string_view>()(text(key)); }
    bool operator()(const auto& a, const auto& b) const { return text(a) == text(b); }

    const string_table* strings;
  };

  string_table strings_;
  boost::unordered_flat_set<std::uint32_t, by_text, by_text> codes_{0, by_text{&strings_},
                                                                    by_text{&strings_}};
};

}  // namespace tm1flow::text
