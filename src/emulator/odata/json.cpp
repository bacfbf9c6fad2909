#include "emulator/odata/json.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <boost/json/basic_parser_impl.hpp>

#include "emulator/common/refusal.hpp"
#include "text/numbers.hpp"

namespace tm1flow::emulator::odata {
namespace {

using kind = json::kind;

class tree_builder {
  using error = boost::json::error_code;
  using piece = boost::json::string_view;

 public:
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;

  json take() { return std::move(open_.front().items.front()); }

  bool on_document_begin(error&) { return open(kind::array); }
  bool on_document_end(error&) { return true; }
  bool on_array_begin(error&) { return open(kind::array); }
  bool on_array_end(std::size_t, error&) { return close(); }
  bool on_object_begin(error&) { return open(kind::object); }
  bool on_object_end(std::size_t, error&) { return close(); }
  bool on_key_part(piece part, std::size_t, error&) { return collect(key_, part); }
  bool on_key(piece part, std::size_t, error&) { return collect(key_, part); }
  bool on_string_part(piece part, std::size_t, error&) { return collect(text_, part); }
  bool on_string(piece part, std::size_t, error&) {
    return collect(text_, part) && add({kind::string, 0, std::exchange(text_, {})});
  }
  bool on_number_part(piece part, error&) { return collect(text_, part); }
  bool on_int64(std::int64_t, piece part, error& failure) { return add_number(part, failure); }
  bool on_uint64(std::uint64_t, piece part, error& failure) { return add_number(part, failure); }
  bool on_double(double, piece part, error& failure) { return add_number(part, failure); }
  bool on_bool(bool value, error&) { return add({kind::boolean, value ? 1.0 : 0.0}); }
  bool on_null(error&) { return add({}); }
  bool on_comment_part(piece, error&) { return true; }
  bool on_comment(piece, error&) { return true; }

 private:
  static bool collect(std::string& into, piece part) {
    into.append(part.data(), part.size());
    return true;
  }

  // From the text, because Boost.JSON's own conversion misreads some numbers of 17 digits.
  bool add_number(piece part, error& failure) {
    collect(text_, part);
    const auto number = text::parse_number<double>(std::exchange(text_, {}));
    if (!number) failure = boost::json::error::exponent_overflow;
    return number && add({kind::number, *number});
  }

  bool add(json value) {
    value.key = std::exchange(key_, {});
    open_.back().items.push_back(std::move(value));
    return true;
  }

  bool open(kind what) {
    open_.push_back({.what = what, .key = std::exchange(key_, {})});
    return true;
  }

  bool close() {
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

  std::vector<json> open_;
  std::string key_;
  std::string text_;
};

void expect(const json& value, kind wanted, const char* description) {
  if (value.what == wanted) return;
  throw bad_request("Expected " + std::string(description) +
                    (value.key.empty() ? "" : " for " + in_quotes(value.key)) + ".");
}

}  // namespace

const json* json::find(std::string_view name) const {
  expect(*this, kind::object, "an object");
  const auto found = std::ranges::find(items, name, &json::key);
  return found == items.end() ? nullptr : &*found;
}

const json& json::at(std::string_view name) const {
  if (const json* found = find(name)) return *found;
  throw bad_request("The property " + in_quotes(name) + " is missing.");
}

const std::string& json::as_string() const {
  expect(*this, kind::string, "a string");
  return text;
}

double json::as_number() const {
  expect(*this, kind::number, "a number");
  return number;
}

bool json::as_bool() const {
  expect(*this, kind::boolean, "true or false");
  return number != 0;
}

std::uint64_t json::as_count() const {
  if (as_number() < 0 || number > 0x1p62 || number != std::floor(number)) {
    throw bad_request("Expected a whole number that is not negative for " + in_quotes(key) + ".");
  }
  return static_cast<std::uint64_t>(number);
}

void json::read(std::string_view name, std::string& into) const {
  if (const json* found = find(name)) into = found->what == kind::null ? "" : found->as_string();
}

void json::read(std::string_view name, bool& into) const {
  if (const json* found = find(name)) into = found->as_bool();
}

std::span<const json> json::as_array() const {
  expect(*this, kind::array, "an array");
  return items;
}

std::span<const json> json::list(std::string_view name) const {
  const json* found = find(name);
  return found != nullptr ? found->as_array() : std::span<const json>();
}

std::span<const json> json::one_or_many() const {
  return what == kind::array ? as_array() : std::span(this, 1);
}

void json::allow_only(std::initializer_list<std::string_view> names) const {
  expect(*this, kind::object, "an object");
  for (const json& member : items) {
    if (member.key != "@odata.type" && std::ranges::count(names, member.key) == 0) {
      throw not_implemented("The property " + in_quotes(member.key) + " in this request");
    }
  }
}

json parse_json(std::string_view source) {
  boost::json::parse_options lenient;
  // A server stores and returns the bytes of a string as they come.
  lenient.allow_invalid_utf8 = true;
  boost::json::basic_parser<tree_builder> parser{lenient};
  boost::json::error_code failure;
  const std::size_t used = parser.write_some(false, source.data(), source.size(), failure);
  if (failure || used != source.size()) {
    throw bad_request("The request's body is not valid JSON, at byte " + std::to_string(used) + ".");
  }
  return parser.handler().take();
}

}  // namespace tm1flow::emulator::odata
