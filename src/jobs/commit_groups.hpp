#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tm1flow/report.hpp>

#include "transform/cube_sink.hpp"
#include "transform/job_mapping.hpp"

namespace tm1flow::jobs {

/// What is known of the source cells of a job's slices.
struct slice_reach {
  struct parameter {
    /// Null if there is no such dimension.
    model::dimension_ptr dimension;
    /// Where a slice's rows have its element, or something below it. Nothing if that is not certain.
    std::optional<std::string> column;
  };

  std::vector<parameter> parameters;
  /// A file may name elements that only the mapping or a fallback puts into its slice.
  bool is_files = false;
  /// The slices read cells of the target, though only their own.
  bool reads_target = false;
  /// Why a slice may depend on any cell of the target. Empty if none does.
  std::string entanglement;
};

/// Sorts slices into groups that neither write, clear nor read each other's cells.
///
/// Each element of a slicing dimension claims what its slices can touch in one dimension of the target.
/// Elements whose claims overlap are of one class, and two slices are independent if they differ in class in
/// any dimension.
class commit_groups {
 public:
  /// `clears` has an area for each slice, or none.
  commit_groups(std::span<const slice_report> slices, const slice_reach& reach,
                const transform::job_mapping& mapping, const transform::cube_rules& target,
                std::span<const model::area> clears);

  /// The slices of each group, in order. A job without slices has one empty group.
  const std::vector<std::vector<std::size_t>>& members() const { return members_; }
  std::size_t group_of(std::size_t slice) const { return group_of_[slice]; }
  /// A row beyond them would prove the claims wrong.
  std::vector<transform::fence> fences_of(std::size_t slice) const;
  /// Why slices share a group.
  const std::vector<std::string>& collisions() const { return collisions_; }

 private:
  struct division {
    std::size_t position;
    /// By element of the target dimension.
    std::shared_ptr<const std::vector<std::uint32_t>> owners;
    /// By slice.
    std::vector<std::uint32_t> classes;
  };
  class divider;

  std::vector<division> divisions_;
  std::vector<std::vector<std::size_t>> members_;
  std::vector<std::size_t> group_of_;
  std::vector<std::string> collisions_;
};

}  // namespace tm1flow::jobs
