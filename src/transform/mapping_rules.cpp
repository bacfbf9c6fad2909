#include "transform/mapping_rules.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow {

std::string_view to_string(mapping_method method) {
  static constexpr std::array<std::string_view, 7> names{
      "replace", "map_and_replace", "map_and_join", "cartesian", "basic_reshaping", "unpivot", "pivot"};
  return names.at(static_cast<std::size_t>(method));
}

namespace transform {
namespace {

using enum mapping_method;

int sources_in(const table_source& source) {
  return int{!source.mapping_df.empty()} + int{!source.mapping_mdx.empty()} +
         int{!source.mapping_csv_file_path.empty()};
}

void check_table(const table_source& source, bool drops_data_columns) {
  if (sources_in(source) > 1) refuse("set only one of mapping_df, mapping_mdx and mapping_csv_file_path");
  const bool shapes_table = source.csv_separator || !source.column_mapping.empty() ||
                            (!source.columns_to_drop.empty() && !drops_data_columns);
  if (shapes_table && !has_table(source)) {
    refuse("csv_separator, column_mapping and columns_to_drop belong beside the table that they shape");
  }
}

void check_distinct(const name_pairs& pairs, const std::string& option) {
  std::set<std::string> seen;
  for (const auto& pair : pairs) {
    if (!seen.insert(text::fold(pair.first)).second) {
      refuse(option + ": " + text::quote(pair.first) + " is there twice");
    }
    if (text::fold(pair.second).empty()) refuse(option + ": " + text::quote(pair.first) + " has no value");
  }
}

void check_fields(const mapping_step& step) {
  struct use {
    std::string_view key;
    bool is_set;
    bool is_allowed;
    bool is_required = false;
  };
  const auto is = [&](auto... methods) { return ((step.method == methods) || ...); };
  const use uses[] = {
      {"mapping", !step.mapping.empty(), is(replace), true},
      {"a table", has_table(step), needs_table(step)},
      {"mapping_filter", !step.mapping_filter.empty(), needs_table(step)},
      {"mapping_dimensions", !step.mapping_dimensions.empty(), is(map_and_replace), true},
      {"include_mapped_in_join", step.include_mapped_in_join, is(map_and_replace)},
      {"relabel_dimensions", step.relabel_dimensions, is(map_and_replace)},
      {"joined_columns", !step.joined_columns.empty(), is(map_and_join, cartesian), true},
      {"dropped_columns", !step.dropped_columns.empty(), is(map_and_join)},
      {"filter_condition", !step.filter_condition.empty(), is(basic_reshaping)},
      {"new_columns_with_values", !step.new_columns_with_values.empty(), is(basic_reshaping)},
      {"column_relabel_map", !step.column_relabel_map.empty(), is(basic_reshaping)},
      {"id_vars", !step.id_vars.empty(), is(unpivot), true},
      {"var_name", !step.var_name.empty(), is(unpivot), true},
      {"index", !step.index.empty(), is(pivot), true},
      {"columns", !step.columns.empty(), is(pivot), true},
  };
  for (const use& one : uses) {
    if (one.is_set && !one.is_allowed) refuse("this method does not use " + std::string(one.key));
  }
  for (const use& one : uses) {
    if (one.is_required && one.is_allowed && !one.is_set) refuse(std::string(one.key) + ": is missing");
  }
}

void check_step(const mapping_step& step, const table_source& shared) {
  check_fields(step);
  check_table(step, step.method == basic_reshaping);
  if (needs_table(step) && !has_table(step) && !has_table(shared)) {
    refuse("it needs mapping_df, mapping_mdx, mapping_csv_file_path or a shared_mapping");
  }
  std::set<std::string> replaced;
  for (const auto& column : step.mapping) {
    if (!replaced.insert(text::fold(column.first)).second) {
      refuse("mapping: " + text::quote(column.first) + " is there twice");
    }
    check_distinct(column.second, "mapping of " + text::quote(column.first));
  }
  check_distinct(step.mapping_dimensions, "mapping_dimensions");
  check_distinct(step.filter_condition, "filter_condition");
  check_distinct(step.new_columns_with_values, "new_columns_with_values");
  check_distinct(step.column_relabel_map, "column_relabel_map");
}

}  // namespace

void validate(const mapping_options& options) {
  checking("shared_mapping", [&] { check_table(options.shared_mapping, false); });
  for (std::size_t i = 0; i < options.mapping_steps.size(); ++i) {
    checking(label_of(options, i), [&] { check_step(options.mapping_steps[i], options.shared_mapping); });
  }
  check_distinct(options.source_dim_mapping, "source_dim_mapping");
  check_distinct(options.related_dimensions, "related_dimensions");
  check_distinct(options.target_dim_mapping, "target_dim_mapping");
}

std::string label_of(const mapping_options& options, std::size_t step) {
  return "mapping_steps, step " + std::to_string(step + 1) + " (" +
         std::string(to_string(options.mapping_steps[step].method)) + ')';
}

bool has_table(const table_source& source) {
  return sources_in(source) > 0;
}

bool needs_table(const mapping_step& step) {
  return step.method == map_and_replace || step.method == map_and_join || step.method == cartesian;
}

bool has_step(const mapping_options& options, mapping_method method) {
  return std::ranges::count(options.mapping_steps, method, &mapping_step::method) > 0;
}

bool is_identity(const mapping_options& options) {
  return options.mapping_steps.empty() && options.source_dim_mapping.empty() &&
         options.related_dimensions.empty() && options.target_dim_mapping.empty() &&
         !options.value_function && !options.pre_load_function;
}

std::vector<std::string> columns_named_by(const mapping_options& options) {
  std::vector<std::string> names;
  const auto add_keys = [&](const auto&... lists) {
    (std::ranges::transform(lists, std::back_inserter(names), [](const auto& pair) { return pair.first; }),
     ...);
  };
  const auto add_all = [&](const auto&... lists) {
    (names.insert(names.end(), lists.begin(), lists.end()), ...);
  };
  for (const mapping_step& step : options.mapping_steps) {
    add_keys(step.mapping, step.mapping_dimensions, step.filter_condition, step.column_relabel_map);
    add_all(step.dropped_columns, step.columns_to_drop, step.index);
    if (!step.columns.empty()) names.push_back(step.columns);
    if (!step.var_name.empty()) names.push_back(step.var_name);
  }
  add_keys(options.source_dim_mapping, options.related_dimensions);
  return names;
}

}  // namespace transform

}  // namespace tm1flow
