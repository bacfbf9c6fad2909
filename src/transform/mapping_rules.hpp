#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <tm1flow/mapping.hpp>

namespace tm1flow::transform {

// What a job's mapping options say, before any table or row is there.

/// Throws `errc::invalid_argument`.
void validate(const mapping_options& options);

/// `mapping_steps, step 2 (replace)`.
std::string label_of(const mapping_options& options, std::size_t step);

bool has_table(const table_source& source);
bool needs_table(const mapping_step& step);
bool has_step(const mapping_options& options, mapping_method method);

/// Whether rows reach the target as they were read.
bool is_identity(const mapping_options& options);

/// The columns whose names the steps compare, change or drop. Those of tables come on top.
std::vector<std::string> columns_named_by(const mapping_options& options);

}  // namespace tm1flow::transform
