#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <vector>

#include "emulator/mdx/tuple_set.hpp"

namespace tm1flow::emulator::mdx {

/// Tuples by identity, whichever parent or alias their members came by.
class tuple_index {
 public:
  tuple_index() = default;
  explicit tuple_index(const tuple_list& list) {
    for (std::size_t i = 0; i < list.size(); ++i) insert(list.tuple(i));
  }
  bool insert(std::span<const member> tuple) { return keys_.insert(key(tuple)).second; }
  bool contains(std::span<const member> tuple) const { return keys_.contains(key(tuple)); }

 private:
  static std::vector<const void*> key(std::span<const member> tuple) {
    std::vector<const void*> result;
    for (const member& m : tuple) result.push_back(m.element != nullptr ? &m.element->name : m.name);
    return result;
  }
  std::set<std::vector<const void*>> keys_;
};

}  // namespace tm1flow::emulator::mdx
