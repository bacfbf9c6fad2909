#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow::emulator::odata {

/// A value in a request's body. Each accessor refuses a value of another kind.
struct json {
  enum class kind : std::uint8_t { null, boolean, number, string, array, object };

  kind what = kind::null;
  double number = 0;
  std::string text = {};
  /// The items of an array, or the members of an object.
  std::vector<json> items = {};
  /// Its name, if it is a member of an object.
  std::string key = {};

  const json* find(std::string_view name) const;
  const json& at(std::string_view name) const;
  const std::string& as_string() const;
  double as_number() const;
  bool as_bool() const;
  std::uint64_t as_count() const;
  /// Leaves `into` alone if the member is absent.
  void read(std::string_view name, std::string& into) const;
  void read(std::string_view name, bool& into) const;
  std::span<const json> as_array() const;
  /// The items of an array that may be absent.
  std::span<const json> list(std::string_view name) const;
  /// The items of an array, or else the value alone.
  std::span<const json> one_or_many() const;
  /// Refuses any other member than these and `@odata.type`, so that nothing is silently dropped.
  void allow_only(std::initializer_list<std::string_view> names) const;
};

/// Every number is rounded exactly.
json parse_json(std::string_view source);

}  // namespace tm1flow::emulator::odata
