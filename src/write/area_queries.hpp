#pragma once

#include <string>
#include <vector>

#include "model/cube_model.hpp"

namespace tm1flow::write {

/// A query for the filled cells of an area, or of a part of it.
struct area_query {
  struct member {
    const model::dimension_index* dimension;
    model::element_id id;
  };

  std::string mdx;
  /// One from each set that lists its leaves. If they exist, no set is empty.
  std::vector<member> witnesses;
};

/// Queries that are short enough for a TurboIntegrator string. They name every dimension, and only leaves,
/// since servers differ on what anything else clears.
std::vector<area_query> queries_for(const model::cube_model& cube, const std::vector<model::area>& areas);

}  // namespace tm1flow::write
