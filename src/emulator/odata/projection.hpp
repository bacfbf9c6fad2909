#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emulator/odata/filter.hpp"
#include "emulator/odata/schema.hpp"
#include "emulator/odata/url.hpp"

namespace tm1flow::emulator::odata {

struct json_style {
  /// Entities as arrays of values.
  bool compact = false;
  bool reversed = false;
};

/// What to write for each entity of one type: query options resolved once, before the first entity.
/// The options must outlive it.
struct projection {
  struct field {
    enum class kind : std::uint8_t { simple, complex, constant, self, one, many, count };
    kind what;
    std::string name;
    const odata::property* property = nullptr;
    const odata::navigation* navigation = nullptr;
    std::shared_ptr<const projection> nested = {};
    /// The selected parts of a complex property; empty for all.
    std::vector<std::string_view> parts = {};
    std::string constant = {};
    /// The JSON that goes before the value.
    std::string label = {};
  };

  std::vector<field> fields;
  std::string closing;
  /// Holds no collection at any depth, and so can be written in one go.
  bool is_small = true;
  bool reversed = false;

  /// For an abstract type, one projection for each subtype stands in for the fields.
  std::vector<projection> subtypes;
  std::size_t (*subtype_of)(const entity&) = nullptr;

  // For the members of a collection.
  std::optional<odata::filter> filter;
  /// Each key, and whether it is descending.
  std::vector<std::pair<odata::filter, bool>> order;
  std::uint64_t skip = 0;
  std::uint64_t top = 0;

  const projection& actual(const entity& of) const {
    return subtype_of != nullptr ? subtypes[subtype_of(of)] : *this;
  }
  collection ordered(collection items) const;
  /// How many items pass the filter.
  std::uint64_t count(const collection& items) const;
};

// The three forms of a reply. Each is applied to the entity that a path led to, or to the owner of its last
// step.
projection project_entity(std::string_view set_name, const entity_type& type, const query_options& options,
                          json_style style);
projection project_collection(const navigation& source, const query_options& options, json_style style);
projection project_property(const property& source, json_style style);

/// For `$count`, which needs only the filter.
projection project_items(const entity_type& type, const query_options& options, json_style style);

}  // namespace tm1flow::emulator::odata
