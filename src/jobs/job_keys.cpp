#include "jobs/job_keys.hpp"

#include <boost/json/serialize.hpp>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {

namespace json = boost::json;
namespace {

// Options of tm1_bedrock_py that have no meaning outside Python, or whose effect is always on.
constexpr std::string_view python_keys =
    " async_write low_memory memory_map chunksize index dtype tm1_service target_tm1_service "
    "data_copy_function mdx_function"
    " csv_function data_metadata_function target_metadata_function mapping_metadata_function logging_level "
    "verbose_logging_mode"
    " verbose_logging_output_dir slice_size_of_dataframe keep_default_na parse_dates "
    "case_and_space_insensitive_inputs csv_dtype"
    " csv_chunksize csv_decimal use_ti remove_blob cast_cell_type_mapping_on_values use_mixed_datatypes "
    "element_query_mode"
    " log_missing_elements output_missing_elements pre_load_function pre_load_args pre_load_kwargs ";

}  // namespace

std::string as_text(const json::value& value) {
  if (value.is_null()) refuse("it has no value");
  if (value.is_structured()) refuse("expected text; put text that starts with { or [ in quotes");
  if (value.is_double()) return text::number_text(value.get_double());
  return value.is_string() ? std::string(value.get_string()) : json::serialize(value);
}

bool as_switch(const json::value& value) {
  return text::parse_switch(as_text(value));
}

std::optional<bool> as_switch_or_auto(const json::value& value) {
  return text::same_name(as_text(value), "auto") ? std::nullopt : std::optional(as_switch(value));
}

std::size_t as_count(const json::value& value) {
  return text::parse_count(as_text(value));
}

double as_number(const json::value& value) {
  const auto number = text::parse_number<double>(text::trim(as_text(value)));
  if (!number) refuse("expected a number such as 1.05, found " + text::quote(as_text(value)));
  return *number;
}

std::chrono::milliseconds as_seconds(const json::value& value) {
  return text::parse_seconds(as_text(value));
}

char as_character(const json::value& value) {
  return text::parse_character(as_text(value));
}

std::vector<std::string> as_text_list(const json::value& value) {
  if (!value.is_array()) return {as_text(value)};
  std::vector<std::string> list;
  for (const json::value& item : value.get_array()) list.push_back(as_text(item));
  return list;
}

name_pairs as_pairs(const json::value& value) {
  if (!value.is_object()) refuse("expected pairs, as in {Region: Name}");
  name_pairs pairs;
  for (const auto& entry : value.get_object()) {
    pairs.emplace_back(entry.key(), checking(entry.key(), [&] { return as_text(entry.value()); }));
  }
  return pairs;
}

json::object object_of(const name_pairs& pairs) {
  json::object object;
  for (const auto& pair : pairs) object[pair.first] = pair.second;
  return object;
}

void key_table::add(const std::string& key, setter set) {
  names_.push_back(key);
  setters_[key] = std::move(set);
}

void key_table::add_path(const std::string& key, std::filesystem::path& field) {
  if (!field.empty()) field = directory_ / field;
  add(key, field,
      [this](const json::value& value) { return as_text(value).empty() ? "" : directory_ / as_text(value); });
}

void key_table::read(const json::value& document,
                     const std::function<std::string(const std::string&)>& explain_unknown) {
  if (!document.is_object()) refuse("expected keys with values");
  for (const auto& entry : document.get_object()) {
    const std::string key = text::fold(entry.key());
    checking(entry.key(), [&] {
      if (const auto set = setters_.extract(key)) return set.mapped()(entry.value());
      if (has(key)) refuse("the key is there twice");
      if (python_keys.find(' ' + key + ' ') != std::string_view::npos) {
        refuse("this option only steers Python; remove it");
      }
      const std::string cause = explain_unknown ? explain_unknown(key) : "";
      refuse(cause.empty() ? "unknown key" + text::suggestion(key, names_) : cause);
    });
  }
}

}  // namespace tm1flow::jobs
