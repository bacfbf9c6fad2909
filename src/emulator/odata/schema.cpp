#include "emulator/odata/schema.hpp"

#include <algorithm>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::odata {

const std::string& key::single() const {
  if (parts.size() != 1) throw bad_request("Expected a key of one value.");
  return parts.front().second;
}

const std::string& key::named(std::string_view name) const {
  for (const auto& [label, content] : parts) {
    if (label == name) return content;
  }
  throw bad_request("The key lacks " + in_quotes(name) + ".");
}

const property* entity_type::find_property(std::string_view wanted) const {
  const auto found = std::ranges::find(properties, wanted, &property::name);
  return found == properties.end() ? nullptr : &*found;
}

const navigation* entity_type::find_navigation(std::string_view wanted) const {
  const auto found = std::ranges::find(navigations, wanted, &navigation::name);
  return found == navigations.end() ? nullptr : &*found;
}

void entity_type::refuse(std::string_view unknown) const {
  throw bad_request(in_quotes(unknown) + " is not a property of type " + in_quotes(name) +
                    ", or is not implemented by the emulator.");
}

}  // namespace tm1flow::emulator::odata
