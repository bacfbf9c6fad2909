#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "jobs/clear_sets.hpp"
#include "jobs/cube_access.hpp"
#include "transform/steps.hpp"

namespace tm1flow::jobs {

/// `clear_source`: notes which source cells each slice has delivered, and empties those at the end.
class source_clearing {
 public:
  /// Throws `errc::invalid_argument`. All arguments must outlive it.
  source_clearing(rest::query_context& context, const transfer_options& job, const source_options& source,
                  stage::spool_space& space);

  awaitable<void> prepare(std::vector<std::string> cubes, std::size_t slices, std::stop_token stop);

  /// The last step of an attempt at a slice. It forgets any earlier attempt's cells.
  transform::step_ptr watch(std::size_t slice);

  /// Empties the cells of the `delivered` slices, but for those that `written` has a value for. Unless
  /// `reruns_safely`, it does so only if that is all slices. It notes its outcome in `done`.
  awaitable<void> run(report& done, std::vector<bool> delivered, bool reruns_safely,
                      const write::unit* written, std::stop_token stop);

 private:
  awaitable<void> erase(write::unit& cells, const write::unit* written, report& done, std::stop_token stop);

  rest::query_context& context_;
  const transfer_options& job_;
  stage::spool_space& space_;
  clear_sets sets_;
  model::cube_model cube_;
  std::optional<model::area> area_;
  std::optional<stage::row_format> format_;
  std::optional<write::destination> destination_;
  std::vector<std::unique_ptr<stage::staged_rows>> delivered_;
};

}  // namespace tm1flow::jobs
