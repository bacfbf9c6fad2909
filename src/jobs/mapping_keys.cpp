#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/failure.hpp"
#include "jobs/job_keys.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {

namespace json = boost::json;
namespace {

using table_rows = std::vector<std::vector<std::string>>;

std::string as_field(const json::value& value) {
  return value.is_null() ? "" : as_text(value);
}

table_rows table_of_columns(const json::object& columns) {
  table_rows table(1);
  for (const auto& column : columns) {
    const json::array* const fields = column.value().if_array();
    if (fields == nullptr || (!table.front().empty() && fields->size() + 1 != table.size())) {
      refuse(std::string(column.key()) + ": expected a list as long as those of the other columns");
    }
    table.resize(fields->size() + 1);
    table.front().emplace_back(column.key());
    for (std::size_t row = 0; row < fields->size(); ++row) table[row + 1].push_back(as_field((*fields)[row]));
  }
  return table;
}

void add_record(const json::object& record, table_rows& table) {
  if (table.empty()) {
    table.emplace_back();
    for (const auto& field : record) table.front().emplace_back(field.key());
  }
  std::vector<std::string> fields;
  for (const std::string& name : table.front()) {
    if (const json::value* const field = record.if_contains(name)) fields.push_back(as_field(*field));
  }
  if (fields.size() != record.size() || fields.size() != table.front().size()) {
    refuse("it has other keys than the first");
  }
  table.push_back(std::move(fields));
}

/// A list of lists that starts with the header, a list of records, or a list for each column.
table_rows as_table(const json::value& value) {
  if (value.is_object() && !value.get_object().empty()) return table_of_columns(value.get_object());
  if (!value.is_array() || value.get_array().empty()) {
    refuse("expected a list of rows, of which the first is the header");
  }
  table_rows table;
  std::size_t number = 0;
  for (const json::value& row : value.get_array()) {
    checking("row " + std::to_string(++number), [&] {
      if (row.is_object()) return add_record(row.get_object(), table);
      if (!row.is_array()) refuse("expected a list of fields");
      std::ranges::transform(row.get_array(), std::back_inserter(table.emplace_back()), as_field);
    });
  }
  return table;
}

/// tm1_bedrock_py also takes the keys of an object.
std::vector<std::string> as_column_list(const json::value& value) {
  if (!value.is_object()) return as_text_list(value);
  std::vector<std::string> names;
  for (const auto& entry : value.get_object()) names.emplace_back(entry.key());
  return names;
}

mapping_method as_method(const json::value& value) {
  std::vector<std::string> known;
  for (auto method = mapping_method::replace; method <= mapping_method::pivot;
       method = static_cast<mapping_method>(known.size())) {
    if (text::same_name(known.emplace_back(to_string(method)), as_text(value))) return method;
  }
  refuse("must be one of " + text::quote_all(known) + ", found " + text::quote(as_text(value)));
}

std::vector<std::pair<std::string, name_pairs>> as_replacements(const json::value& value) {
  if (!value.is_object()) refuse("expected columns with pairs, as in {Version: {Actual: Forecast}}");
  std::vector<std::pair<std::string, name_pairs>> columns;
  for (const auto& entry : value.get_object()) {
    columns.emplace_back(entry.key(), checking(entry.key(), [&] { return as_pairs(entry.value()); }));
  }
  return columns;
}

void add_table_keys(key_table& keys, table_source& table) {
  keys.add("mapping_df", table.mapping_df, as_table);
  keys.add("mapping_mdx", table.mapping_mdx, as_text);
  keys.add_path("mapping_csv_file_path", table.mapping_csv_file_path);
  keys.add("csv_separator", table.csv_separator, as_character);
  keys.add("column_mapping", table.column_mapping, as_pairs);
  keys.add("columns_to_drop", table.columns_to_drop, as_column_list);
}

mapping_step as_step(const json::value& value, const std::filesystem::path& directory) {
  mapping_step step;
  std::optional<mapping_method> method;
  key_table keys(directory);
  keys.add("method", method, as_method);
  add_table_keys(keys, step);
  keys.add("mapping", step.mapping, as_replacements);
  keys.add("mapping_filter", step.mapping_filter, as_pairs);
  keys.add("mapping_dimensions", step.mapping_dimensions, as_pairs);
  keys.add("include_mapped_in_join", step.include_mapped_in_join, as_switch);
  keys.add("relabel_dimensions", step.relabel_dimensions, as_switch);
  keys.add("joined_columns", step.joined_columns, as_text_list);
  keys.add("dropped_columns", step.dropped_columns, as_text_list);
  keys.add("filter_condition", step.filter_condition, as_pairs);
  keys.add("new_columns_with_values", step.new_columns_with_values, as_pairs);
  keys.add("column_relabel_map", step.column_relabel_map, as_pairs);
  keys.add("id_vars", step.id_vars, as_text_list);
  keys.add("var_name", step.var_name, as_text);
  keys.add("value_name", step.value_name, as_text);
  keys.add("index", step.index, as_text_list);
  keys.add("columns", step.columns, as_text);
  keys.add("values", step.values, as_text);
  keys.read(value);
  if (!method) refuse("method: is missing");
  step.method = *method;
  return step;
}

std::function<double(double)> as_value_function(const json::value& value) {
  if (!value.is_object()) refuse("expected {multiply: 1.05, add: 0}");
  double multiply = 1;
  double add = 0;
  key_table keys({});
  keys.add("multiply", multiply, as_number);
  keys.add("add", add, as_number);
  keys.read(value);
  return [multiply, add](double number) { return number * multiply + add; };
}

}  // namespace

void add_mapping_keys(key_table& keys, mapping_options& options) {
  keys.add("mapping_steps", [&](const json::value& value) {
    if (!value.is_array()) refuse("expected a list of steps, as in [{method: replace, ...}]");
    for (const json::value& step : value.get_array()) {
      const std::string place = "step " + std::to_string(options.mapping_steps.size() + 1);
      options.mapping_steps.push_back(checking(place, [&] { return as_step(step, keys.directory()); }));
    }
  });
  keys.add("shared_mapping", [&](const json::value& value) {
    key_table table_keys(keys.directory());
    add_table_keys(table_keys, options.shared_mapping);
    table_keys.read(value);
  });
  keys.add("audit_mode", options.audit_mode, as_switch);
  keys.add("source_dim_mapping", options.source_dim_mapping, as_pairs);
  keys.add("related_dimensions", options.related_dimensions, as_pairs);
  keys.add("target_dim_mapping", options.target_dim_mapping, as_pairs);
  keys.add("value_function", options.value_function, as_value_function);
  keys.add("sum_numeric_duplicates", options.sum_numeric_duplicates, as_switch_or_auto);
}

}  // namespace tm1flow::jobs
