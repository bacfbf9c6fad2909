#include "cli/job_loading.hpp"

#include <array>
#include <variant>

#include "cli/folded_comments.hpp"
#include "cli/runtime.hpp"
#include "cli/yaml.hpp"
#include "os/system.hpp"
#include "text/encoding.hpp"
#include "text/wording.hpp"

namespace tm1flow::cli {
namespace {

template <class Job>
std::vector<std::string> all_mdx_of(const Job& job) {
  std::vector<std::string> found{job.shared_mapping.mapping_mdx};
  const auto add = [&](const auto&... lists) {
    (found.insert(found.end(), lists.begin(), lists.end()), ...);
  };
  add(job.param_set_mdx_list);
  for (const mapping_step& step : job.mapping_steps) found.push_back(step.mapping_mdx);
  if constexpr (std::is_base_of_v<source_options, Job>) {
    add(std::array{job.data_mdx, job.data_mdx_template}, job.data_mdx_list, job.source_clear_set_mdx_list);
  }
  if constexpr (std::is_base_of_v<target_options, Job>) {
    add(job.clear_param_templates, job.target_clear_set_mdx_list);
  }
  return found;
}

job_file parse_job_text(const std::string& yaml, const std::filesystem::path& directory) {
  job_file file = parse_job(parse_yaml(yaml), directory);
  for (const std::string& mdx : std::visit([](const auto& job) { return all_mdx_of(job); }, file.job)) {
    refuse_folded_comments(mdx, yaml);
  }
  return file;
}

}  // namespace

job_file load_job(const std::filesystem::path& file) {
  const std::string bytes = using_argument([&] { return os::read_small_file(file); });
  return checking(file.string(), [&] { return parse_job_text(text::decode(bytes), file.parent_path()); });
}

std::vector<client_config> load_configs(const std::string& config_file, const job_file& file) {
  std::vector<client_config> configs{load_config(config_file, file.instance)};
  configs.front().max_in_flight = std::visit([](const auto& job) { return job.max_workers; }, file.job);
  if (!file.target_instance.empty() && file.target_instance != file.instance) {
    configs.push_back(load_config(config_file, file.target_instance));
  }
  return configs;
}

std::string label_of(const name_pairs& parameters) {
  std::string label;
  for (const auto& parameter : parameters) {
    label += parameter.first + '=' + text::quote(parameter.second) + ' ';
  }
  return label;
}

}  // namespace tm1flow::cli
