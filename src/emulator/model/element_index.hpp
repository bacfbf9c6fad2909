#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

#include "emulator/model/catalog.hpp"

namespace tm1flow::emulator::model {

/// Finds the elements of one hierarchy by name or alias. The catalog must outlive it.
class element_index {
 public:
  struct match {
    /// Null if there is none.
    const model::element* element = nullptr;
    /// The stored spelling of the name or alias that matched.
    const std::string* name = nullptr;
  };

  element_index(const catalog& objects, const hierarchy& in) : objects_(&objects), hierarchy_(&in) {}

  match find(std::string_view name);

 private:
  const catalog* objects_;
  const hierarchy* hierarchy_;
  /// By folded alias. Made when the first name is not a principal one.
  std::optional<boost::unordered_flat_map<std::string, match>> aliases_;
};

}  // namespace tm1flow::emulator::model
