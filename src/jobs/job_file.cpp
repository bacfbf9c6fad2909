#include <algorithm>
#include <array>
#include <functional>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <tm1flow/job_file.hpp>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow {
namespace json = boost::json;
namespace {

// Options of tm1_bedrock_py that have no meaning outside Python.
constexpr std::array<std::string_view, 19> python_keys{"async_write",
                                                       "low_memory",
                                                       "memory_map",
                                                       "chunksize",
                                                       "index",
                                                       "dtype",
                                                       "tm1_service",
                                                       "data_copy_function",
                                                       "mdx_function",
                                                       "csv_function",
                                                       "data_metadata_function",
                                                       "target_metadata_function",
                                                       "logging_level",
                                                       "verbose_logging_mode",
                                                       "verbose_logging_output_dir",
                                                       "slice_size_of_dataframe",
                                                       "keep_default_na",
                                                       "parse_dates",
                                                       "case_and_space_insensitive_inputs"};

std::string as_text(const json::value& value) {
  if (value.is_null()) refuse("it has no value");
  if (value.is_structured()) refuse("expected text; put text that starts with { or [ in quotes");
  return value.is_string() ? std::string(value.get_string()) : json::serialize(value);
}

bool as_switch(const json::value& value) {
  return text::parse_switch(as_text(value));
}

std::size_t as_count(const json::value& value) {
  return text::parse_count(as_text(value));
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

std::map<std::string, std::string> as_text_map(const json::value& value) {
  if (!value.is_object()) refuse("expected pairs, as in {Region: Name}");
  std::map<std::string, std::string> pairs;
  for (const auto& entry : value.get_object()) pairs[entry.key()] = as_text(entry.value());
  return pairs;
}

/// Binds keys to fields. Keys match in any letter case.
class key_table {
 public:
  template <class Field, class Parse>
  void add(const std::string& key, Field& field, Parse parse) {
    names_.push_back(key);
    setters_[key] = [&field, parse](const json::value& value) { field = parse(value); };
  }

  void read(const json::object& document) {
    for (const auto& entry : document) {
      const std::string key = text::fold(entry.key());
      checking(entry.key(), [&] {
        if (std::ranges::count(python_keys, key) > 0) refuse("this option only steers Python; remove it");
        if (std::ranges::count(names_, key) == 0) refuse("unknown key" + text::suggestion(key, names_));
        const auto setter = setters_.extract(key);
        if (!setter) refuse("the key is there twice");
        setter.mapped()(entry.value());
      });
    }
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::function<void(const json::value&)>> setters_;
};

std::string as_job_kind(const json::value& value) {
  std::string kind = text::fold(as_text(value));
  if (kind != "export") refuse("must be export, found " + text::quote(as_text(value)));
  return kind;
}

}  // namespace

job_file parse_job(const json::value& document, const std::filesystem::path& directory) {
  if (!document.is_object()) refuse("expected keys with values, such as job: export");
  job_file file;
  export_job& job = file.job;
  std::string kind;

  key_table keys;
  keys.add("job", kind, as_job_kind);
  keys.add("instance", file.instance, as_text);

  keys.add("param_set_mdx_list", job.param_set_mdx_list, as_text_list);
  keys.add("max_workers", job.max_workers, as_count);
  keys.add("fail_fast", job.fail_fast, as_switch);
  keys.add("slice_timeout", job.slice_timeout, as_seconds);

  keys.add("data_mdx_template", job.data_mdx_template, as_text);
  keys.add("data_mdx", job.data_mdx, as_text);
  keys.add("skip_zeros", job.skip_zeros, as_switch);
  keys.add("skip_consolidated_cells", job.skip_consolidated_cells, as_switch);
  keys.add("skip_rule_derived_cells", job.skip_rule_derived_cells, as_switch);
  keys.add("aliases", job.aliases, as_text_map);
  keys.add("check_names", job.check_names, as_switch);
  keys.add("axis_memory_budget", job.axis_memory_budget, as_count);
  keys.add("spill_directory", job.spill_directory, as_text);

  keys.add("target_csv_output_dir", job.target_csv_output_dir, as_text);
  keys.add("target_csv_file_name", job.target_csv_file_name, as_text);
  keys.add("delimiter", job.delimiter, as_character);
  keys.add("decimal", job.decimal, as_character);
  keys.add("guard_formulas", job.guard_formulas, as_switch);

  keys.read(document.get_object());
  if (kind.empty()) refuse("job: is missing; write job: export");
  validate(job);
  job.target_csv_output_dir = directory / job.target_csv_output_dir;
  if (!job.spill_directory.empty()) job.spill_directory = directory / job.spill_directory;
  return file;
}

}  // namespace tm1flow
