#include <algorithm>
#include <array>
#include <filesystem>
#include <variant>

#include <tm1flow/job_file.hpp>

#include "async/asio.hpp"
#include "base/failure.hpp"
#include "jobs/job_keys.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow {

namespace json = boost::json;
namespace jobs {
namespace {

/// In the order of `any_job`.
constexpr std::array<std::string_view, 3> job_kinds{"export", "import", "copy"};

/// The keys of one kind of job.
class job_reader {
 public:
  job_reader(std::size_t kind, const std::filesystem::path& directory) : keys(directory) {
    if (kind == 1) file.job.emplace<import_job>();
    if (kind == 2) file.job.emplace<copy_job>();
    keys.add("job", [](const json::value&) {});
    keys.add("instance", file.instance, as_text);
    std::visit([this](auto& job) { add_transfer_keys(job), add_keys(job); }, file.job);
  }

  /// tm1_bedrock_py wants `clear_target` beside the sets. Here the sets are enough.
  void check_clear_target() const {
    if (!clear_target_) return;
    const bool has_sets =
        !target_->clear_param_templates.empty() || !target_->target_clear_set_mdx_list.empty();
    if (has_sets == *clear_target_) return;
    refuse(
        has_sets
            ? "clear_target: is false, but there are sets to clear; remove one or the other"
            : "clear_target: needs clear_param_templates or target_clear_set_mdx_list to say what to clear");
  }

  job_file file;
  key_table keys;

 private:
  void add_transfer_keys(transfer_options& job) {
    keys.add("param_set_mdx_list", job.param_set_mdx_list, as_text_list);
    keys.add("max_workers", job.max_workers, as_count);
    keys.add("fail_fast", job.fail_fast, as_switch);
    keys.add("slice_timeout", job.slice_timeout, as_seconds);
    keys.add("use_blob", job.use_blob, as_switch_or_auto);
    keys.add("staging_memory_budget", job.staging_memory_budget, as_count);
    keys.add("max_batch_bytes", job.max_batch_bytes, as_count);
    // By default it is in the current folder, not the job's.
    keys.add("state_directory", job.state_directory,
             [this](const json::value& value) { return keys.directory() / as_text(value); });
    add_mapping_keys(keys, job);
  }

  void add_source_keys(source_options& job) {
    keys.add("data_mdx_template", job.data_mdx_template, as_text);
    keys.add("data_mdx", job.data_mdx, as_text);
    keys.add("data_mdx_list", job.data_mdx_list, as_text_list);
    keys.add("skip_zeros", job.skip_zeros, as_switch);
    keys.add("skip_consolidated_cells", job.skip_consolidated_cells, as_switch);
    keys.add("skip_rule_derived_cells", job.skip_rule_derived_cells, as_switch);
    keys.add("sandbox_name", job.sandbox_name, as_text);
    keys.add("aliases", [&job](const json::value& value) {
      std::ranges::copy(as_pairs(value), std::inserter(job.aliases, job.aliases.end()));
    });
    keys.add("check_names", job.check_names, as_switch);
    keys.add("axis_memory_budget", job.axis_memory_budget, as_count);
    keys.add_path("spill_directory", job.spill_directory);
    keys.add("clear_source", job.clear_source, as_switch);
    keys.add("source_clear_set_mdx_list", job.source_clear_set_mdx_list, as_text_list);
  }

  void add_target_keys(target_options& job) {
    target_ = &job;
    keys.add("target_cube_name", job.target_cube_name, as_text);
    keys.add("clear_target", clear_target_, as_switch);
    keys.add("clear_param_templates", job.clear_param_templates, as_text_list);
    keys.add("target_clear_set_mdx_list", job.target_clear_set_mdx_list, as_text_list);
    keys.add("allow_empty_source", job.allow_empty_source, as_switch);
    keys.add("increment", job.increment, as_switch);
    keys.add("verify", job.verify, as_switch);
    keys.add("deactivate_transaction_log", job.deactivate_transaction_log, as_switch);
    keys.add("check_missing_elements", job.check_missing_elements, as_switch);
    keys.add("dimensions_to_check", job.dimensions_to_check, as_text_list);
    keys.add("fallback_elements", job.fallback_elements, as_pairs);
    keys.add("raise_error_if_missing_found", job.raise_error_if_missing_found, as_switch);
    keys.add("skip_non_updateable", job.skip_non_updateable, as_switch);
    keys.add_path("rejects_file", job.rejects_file);
  }

  void add_csv_keys(auto& job) {
    keys.add("delimiter", job.delimiter, as_character);
    keys.add("decimal", job.decimal, as_character);
    keys.add("guard_formulas", job.guard_formulas, as_switch);
  }

  void add_ignored(const std::string& key, const std::string& cause) {
    keys.add(key, [this, warning = key + ": is ignored, since " + cause](const json::value&) {
      file.warnings.push_back(warning);
    });
  }

  void add_keys(export_job& job) {
    add_source_keys(job);
    add_csv_keys(job);
    keys.add_path("target_csv_output_dir", job.target_csv_output_dir);
    keys.add("target_csv_file_name", job.target_csv_file_name, as_text);
    add_ignored("target_cube_name", "an export writes no cube");
  }

  void add_keys(import_job& job) {
    add_target_keys(job);
    add_csv_keys(job);
    keys.add_path("source_directory", job.source_directory);
    keys.add("source_csv_file_name", job.source_csv_file_name, as_text);
    keys.add_path("source_csv_file_path", job.source_csv_file_path);
    keys.add("csv_column_mapping", job.csv_column_mapping, as_pairs);
    keys.add("csv_columns_to_drop", job.csv_columns_to_drop, as_text_list);
    keys.add("sandbox_name", job.sandbox_name, as_text);
    keys.add_path("spill_directory", job.spill_directory);
    add_ignored("data_mdx_template", "an import reads files");
  }

  void add_keys(copy_job& job) {
    add_source_keys(job);
    add_target_keys(job);
    keys.add("target_instance", file.target_instance, as_text);
    keys.add("target_sandbox_name", job.target_sandbox_name, as_text);
  }

  const target_options* target_ = nullptr;
  std::optional<bool> clear_target_;
};

std::size_t kind_of(const json::value& document) {
  if (!document.is_object()) refuse("expected keys with values, such as job: export");
  for (const auto& entry : document.get_object()) {
    if (!text::same_name(entry.key(), "job")) continue;
    const std::string kind = checking("job", [&] { return as_text(entry.value()); });
    const auto* const found = std::ranges::find(job_kinds, text::fold(kind));
    if (found == job_kinds.end()) refuse("job: must be export, import or copy, found " + text::quote(kind));
    return static_cast<std::size_t>(found - job_kinds.begin());
  }
  refuse("job: is missing; write job: export, import or copy");
}

std::string kinds_with(const std::string& key) {
  std::string kinds;
  for (std::size_t kind = 0; kind < job_kinds.size(); ++kind) {
    if (job_reader(kind, {}).keys.has(key)) {
      kinds.append(kinds.empty() ? "this key is only for " : " and ").append(job_kinds.at(kind));
    }
  }
  return kinds;
}

}  // namespace
}  // namespace jobs

job_file parse_job(const json::value& document, const std::filesystem::path& directory) {
  jobs::job_reader reader(jobs::kind_of(document), directory);
  reader.keys.read(document, jobs::kinds_with);
  reader.check_clear_target();
  std::visit([](const auto& job) { validate(job); }, reader.file.job);
  return std::move(reader.file);
}

awaitable<job_plan> plan(client& tm1, client& target, const any_job& job) {
  if (const auto* const copy = std::get_if<copy_job>(&job)) return plan(tm1, target, *copy);
  return std::visit([&](const auto& one) { return plan(tm1, one); }, job);
}

awaitable<report> run(client& tm1, client& target, const any_job& job) {
  if (const auto* const copy = std::get_if<copy_job>(&job)) return run(tm1, target, *copy);
  return std::visit([&](const auto& one) { return run(tm1, one); }, job);
}

awaitable<report> run(client& tm1, const any_job& job) {
  return run(tm1, tm1, job);
}

}  // namespace tm1flow
