#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text/names.hpp"

namespace tm1flow::emulator::model {

/// Named objects in order of creation. A copy shares the objects. One name can occur once in each `scope`,
/// such as a user's private objects.
template <class Object>
class registry {
 public:
  const Object* find(std::string_view name, std::string_view scope = {}) const {
    const auto found = std::ranges::find(entries_, key_of(name, scope), &entry::key);
    return found == entries_.end() ? nullptr : found->object.get();
  }

  std::vector<const Object*> list(std::string_view scope = {}) const {
    std::vector<const Object*> result;
    const std::string wanted = text::fold(scope);
    for (const entry& e : entries_) {
      if (e.key.second == wanted) result.push_back(e.object.get());
    }
    return result;
  }

  /// Across all scopes.
  std::size_t size() const { return entries_.size(); }

  /// Adds an object, or replaces its namesake.
  void put(const std::string& name, Object object, std::string_view scope = {}) {
    key wanted = key_of(name, scope);
    const auto found = std::ranges::find(entries_, wanted, &entry::key);
    entry& place = found == entries_.end() ? entries_.emplace_back() : *found;
    place = {std::move(wanted), std::make_shared<const Object>(std::move(object))};
  }

  void erase(std::string_view name, std::string_view scope = {}) {
    std::erase_if(entries_, [wanted = key_of(name, scope)](const entry& e) { return e.key == wanted; });
  }

  template <class Predicate>
  void erase_if(Predicate matches) {
    std::erase_if(entries_, [&](const entry& e) { return matches(*e.object); });
  }

 private:
  using key = std::pair<std::string, std::string>;

  struct entry {
    registry::key key;
    std::shared_ptr<const Object> object;
  };

  static key key_of(std::string_view name, std::string_view scope) {
    return {text::fold(name), text::fold(scope)};
  }

  std::vector<entry> entries_;
};

}  // namespace tm1flow::emulator::model
