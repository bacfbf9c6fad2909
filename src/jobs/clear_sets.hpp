#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include <tm1flow/plan.hpp>

#include "jobs/slices.hpp"
#include "text/text_template.hpp"

namespace tm1flow::jobs {

/// The sets of one of a job's clears.
class clear_sets {
 public:
  /// Without `placeholders`, `$` has no meaning in them. Throws `errc::invalid_argument`.
  clear_sets(std::string key, const std::vector<std::string>& sets,
             const std::vector<std::string>* placeholders = nullptr);

  bool empty() const { return sets_.empty(); }

  /// The area of each slice. Any set that is empty, misspelt or not of the cube is an error.
  awaitable<std::vector<model::area>> areas_for(rest::query_context& context, const model::cube_model& cube,
                                                std::span<const slice_report> slices,
                                                std::stop_token stop) const;
  /// For sets without placeholders. Nothing if there are none.
  awaitable<std::optional<model::area>> area(rest::query_context& context, const model::cube_model& cube,
                                             std::stop_token stop) const;

 private:
  std::string label_of(std::size_t set) const;

  std::string key_;
  std::vector<text::text_template> sets_;
};

clear_area describe(const model::cube_model& cube, const model::area& area);

}  // namespace tm1flow::jobs
