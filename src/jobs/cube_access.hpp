#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include <tm1flow/job_options.hpp>
#include <tm1flow/plan.hpp>

#include "rest/query_context.hpp"
#include "write/unit.hpp"

namespace tm1flow::jobs {

// What `use_blob` and `sandbox_name` come to on one server.

/// How to use files there, if `use_blob` is true, or if it is unset and `by_default` and they are allowed.
awaitable<std::optional<rest::file_support>> choose_files(rest::query_context& context,
                                                          const transfer_options& job, bool by_default,
                                                          std::stop_token stop);

inline data_path path_for(const std::optional<rest::file_support>& files) {
  return files ? data_path::server_file : data_path::rest;
}

/// For writes to `cube`, in the sandbox of `context`. `cube` and `space` must outlive it.
awaitable<write::destination> open_destination(rest::query_context& context, const transfer_options& job,
                                               const model::cube_model& cube, stage::spool_space& space,
                                               std::stop_token stop);

/// The columns of a query's result, as a batch without rows.
awaitable<cell_batch> read_layout(rest::query_context& context, std::string mdx, std::stop_token stop);

}  // namespace tm1flow::jobs
