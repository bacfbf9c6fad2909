#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "jobs/slices.hpp"
#include "text/text_template.hpp"

namespace tm1flow::jobs {

/// Gives each slice of a job that reads a cube its query.
class source_queries {
 public:
  /// Checks the options. Throws `errc::invalid_argument`. Both must outlive it.
  source_queries(const transfer_options& job, const source_options& source);

  /// The names of a slice's parameters.
  const std::vector<std::string>& placeholders() const { return placeholders_; }

  awaitable<std::vector<slice_report>> plan_slices(rest::query_context& context,
                                                   std::vector<std::string>& warnings,
                                                   std::stop_token stop) const;
  std::string mdx_for(const slice_report& slice) const;

  /// Between them, they have every word of every slice's query but its elements.
  std::vector<std::string> samples() const;
  /// The column in which a slice's cells have the element of that parameter, or something below it.
  std::optional<std::string> column_confined_by(std::size_t parameter) const;
  /// Whether a calculated member can have one name in several slices, and another value in each.
  bool has_varying_with_clause() const;
  /// Each once.
  std::vector<std::string> cubes_of(std::span<const slice_report> slices) const;

 private:
  std::vector<std::string> stand_ins() const;

  const transfer_options& job_;
  const source_options& source_;
  std::vector<std::string> placeholders_;
  /// Unless there is a list.
  std::optional<text::text_template> mdx_;
};

}  // namespace tm1flow::jobs
