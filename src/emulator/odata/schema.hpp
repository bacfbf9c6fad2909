#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace tm1flow::emulator::odata {

/// Goes out as its name, and compares as either.
struct enumerator {
  std::int64_t number;
  std::string_view name;
};

/// A number that keeps its decimal point even if it is whole.
struct real {
  double number;
};

/// Goes out as it is.
struct raw_json {
  std::string_view text;
};

using value =
    std::variant<std::monostate, bool, std::int64_t, double, std::string_view, enumerator, real, raw_json>;
/// The content of a complex property.
using named_values = std::vector<std::pair<std::string_view, value>>;

/// A small handle whose type only its `entity_type` knows. It owns nothing, so that millions of cells
/// can pass through the serializer without an allocation.
class entity {
 public:
  entity() = default;

  /// Builds the handle in place, from another or from its members.
  template <class Handle, class... Parts>
  static entity make(const Parts&... parts) {
    static_assert(std::is_trivially_copyable_v<Handle> && sizeof(Handle) <= sizeof(bytes_));
    entity result;
    new (result.bytes_.data()) Handle{parts...};
    return result;
  }

  template <class Handle>
  static entity of(const Handle& handle) {
    return make<Handle>(handle);
  }

  template <class Handle>
  const Handle& as() const {
    return *std::launder(reinterpret_cast<const Handle*>(bytes_.data()));
  }

 private:
  alignas(void*) std::array<unsigned char, 56> bytes_;
};

struct collection {
  std::uint64_t size = 0;
  std::function<entity(std::uint64_t)> at = {};
};

/// What stands in parentheses after a collection: one value, or several with names.
struct key {
  std::vector<std::pair<std::string, std::string>> parts;

  const std::string& single() const;
  const std::string& named(std::string_view name) const;
};

/// Has either `read` or `read_complex`. One whose name starts with `@` is always shown.
struct property {
  std::string_view name;
  /// Text that has to be built is kept in the second argument.
  value (*read)(const entity&, std::string&) = nullptr;
  named_values (*read_complex)(const entity&) = nullptr;
  /// If set, the other parts are shown only when they are selected by name.
  std::string_view default_part = {};
};

struct entity_type;
using type_getter = const entity_type& (*)();

/// Leads to `one` entity or to `many`. Without `find`, the key of a collection is a position.
struct navigation {
  std::string_view name;
  type_getter target;
  std::optional<entity> (*one)(const entity&) = nullptr;
  collection (*many)(const entity&) = nullptr;
  std::optional<entity> (*find)(const entity&, const key&) = nullptr;
  /// Stands for a complex property, and so is shown without `$expand`.
  bool is_inline = false;
};

/// Replies list the properties and then the navigations, each in this order.
struct entity_type {
  std::string_view name;
  std::vector<property> properties = {};
  std::vector<navigation> navigations = {};
  /// An abstract type has these. Its own members serve only `$filter` and `$orderby`.
  std::vector<type_getter> subtypes = {};
  std::size_t (*subtype_of)(const entity&) = nullptr;

  const entity_type& actual(const entity& of) const {
    return subtype_of != nullptr ? subtypes[subtype_of(of)]() : *this;
  }

  const property* find_property(std::string_view wanted) const;
  const navigation* find_navigation(std::string_view wanted) const;
  /// Refuses a name that this type lacks.
  [[noreturn]] void refuse(std::string_view unknown) const;
};

inline navigation inlined(navigation source) {
  source.is_inline = true;
  return source;
}

/// Builds the members of an `entity_type` from captureless lambdas that take a `Handle`.
template <class Handle>
struct describe {
  template <class Read>
  static property field(std::string_view name, Read /*read*/) {
    return {name, [](const entity& e, std::string& kept) -> value {
              auto result = Read{}(e.as<Handle>());
              using result_type = decltype(result);
              if constexpr (std::is_same_v<result_type, std::string>) {
                return std::string_view(kept = std::move(result));
              } else if constexpr (std::is_unsigned_v<result_type> && !std::is_same_v<result_type, bool>) {
                return static_cast<std::int64_t>(result);
              } else {
                return result;
              }
            }};
  }

  /// `Read` gives JSON.
  template <class Read>
  static property raw(std::string_view name, Read /*read*/) {
    return {name, [](const entity& e, std::string& kept) -> value {
              return raw_json{kept = Read{}(e.as<Handle>())};
            }};
  }

  template <class Read>
  static property complex(std::string_view name, Read /*read*/, std::string_view default_part = {}) {
    return {name, nullptr, [](const entity& e) { return Read{}(e.as<Handle>()); }, default_part};
  }

  template <class One>
  static navigation one(std::string_view name, type_getter target, One /*one*/) {
    return {name, target, [](const entity& e) -> std::optional<entity> { return One{}(e.as<Handle>()); }};
  }

  template <class Many>
  static navigation many(std::string_view name, type_getter target, Many /*many*/) {
    return {name, target, nullptr, [](const entity& e) { return Many{}(e.as<Handle>()); }};
  }

  template <class Many, class Find>
  static navigation keyed(std::string_view name, type_getter target, Many list, Find /*find*/) {
    navigation result = many(name, target, list);
    result.find = [](const entity& e, const key& k) -> std::optional<entity> {
      return Find{}(e.as<Handle>(), k);
    };
    return result;
  }
};

}  // namespace tm1flow::emulator::odata
