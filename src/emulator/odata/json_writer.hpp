#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

#include "emulator/odata/schema.hpp"

namespace tm1flow::emulator::odata {

/// Appends JSON to a string, which is complete only once the writer is gone.
class json_writer {
 public:
  explicit json_writer(std::string& out) : out_(out), next_(out.data() + out.size()), end_(next_) {}
  json_writer(const json_writer&) = delete;
  json_writer& operator=(const json_writer&) = delete;
  ~json_writer() { out_.erase(size()); }

  std::size_t size() const { return static_cast<std::size_t>(next_ - out_.data()); }

  void raw(char symbol) {
    reserve(1);
    *next_++ = symbol;
  }
  void raw(std::string_view text) {
    reserve(text.size());
    std::memcpy(next_, text.data(), text.size());
    next_ += text.size();
  }
  void write(const value& content);
  void write_object(const named_values& members, bool reversed);

 private:
  void reserve(std::size_t room) {
    if (static_cast<std::size_t>(end_ - next_) < room) grow(room);
  }
  void grow(std::size_t room);
  void quote(std::string_view text);

  std::string& out_;
  char* next_;
  char* end_;
};

/// The JSON array of `show(item)`, which gives a value or the members of an object.
template <class Items, class Show>
std::string json_array(const Items& items, const Show& show) {
  std::string result = "[";
  for (const auto& item : items) {
    json_writer out(result);
    if (out.size() > 1) out.raw(',');
    if constexpr (std::is_same_v<decltype(show(item)), named_values>) {
      out.write_object(show(item), false);
    } else {
      out.write(show(item));
    }
  }
  return result + ']';
}

}  // namespace tm1flow::emulator::odata
