#include "jobs/load_target.hpp"

#include "async/hop.hpp"
#include "base/failure.hpp"

namespace tm1flow::jobs {

target_clears::target_clears(const target_options& options, const std::vector<std::string>& placeholders)
    : per_slice("clear_param_templates", options.clear_param_templates, &placeholders),
      job_wide("target_clear_set_mdx_list", options.target_clear_set_mdx_list) {
  for (const std::string& set : options.target_clear_set_mdx_list) {
    for (const std::string& name : placeholders) {
      if (set.find("[$" + name + ']') == std::string::npos &&
          set.find("${" + name + '}') == std::string::npos) {
        continue;
      }
      refuse(
          "target_clear_set_mdx_list: has no placeholders; a clear for each slice goes in "
          "clear_param_templates");
    }
  }
  if (!options.check_missing_elements && !options.dimensions_to_check.empty()) {
    refuse("dimensions_to_check: needs check_missing_elements: true");
  }
}

load_target::load_target(rest::client_core& home, rest::client_core& server, rest::query_context& context,
                         const transfer_options& job, const target_options& options,
                         stage::spool_space& space, const std::vector<std::string>& placeholders)
    : home_(home),
      server_(server),
      context_(context),
      job_(job),
      options_(options),
      space_(space),
      clears_(options, placeholders) {}

awaitable<void> load_target::describe(std::string cube_name, std::span<const slice_report> slices,
                                      std::stop_token stop) {
  co_await on_server([&](std::stop_token own) { return read_model(cube_name, slices, std::move(own)); },
                     stop);
}

awaitable<void> load_target::read_model(const std::string& cube_name, std::span<const slice_report> slices,
                                        std::stop_token stop) {
  cube_ = co_await context_.model().cube(cube_name, stop);
  rules_.emplace(cube_, options_);
  const write::destination opened = co_await open_destination(context_, job_, cube_, space_, stop);
  destination_.emplace(opened);
  slice_areas_ = co_await clears_.per_slice.areas_for(context_, cube_, slices, stop);
  job_area_ = co_await clears_.job_wide.area(context_, cube_, stop);
}

awaitable<void> load_target::form_groups(std::span<const slice_report> slices, slice_reach& reach,
                                         const transform::job_mapping& mapping) {
  if (job_.pre_load_function) reach.entanglement = "pre_load_function may send a row anywhere";
  if (job_area_) reach.entanglement = "target_clear_set_mdx_list clears for the whole job";
  co_await async::offload(home_.tm1().workers,
                          [&] { groups_.emplace(slices, reach, mapping, *rules_, slice_areas_); });
}

std::vector<model::area> load_target::clears_of(std::span<const std::size_t> slices) const {
  std::vector<model::area> areas;
  if (job_area_) areas.push_back(*job_area_);
  for (std::size_t i = 0; i < slices.size() && !slice_areas_.empty(); ++i) {
    areas.push_back(slice_areas_[slices[i]]);
  }
  return model::united(std::move(areas));
}

void load_target::add_to(job_plan& planned) const {
  planned.target_cube = cube_.name;
  planned.write_path = path_for(destination_->files);
  if (job_area_) planned.clear = jobs::describe(cube_, *job_area_);
  planned.groups = planned.slices.empty() ? 0 : groups_->members().size();
  planned.collisions = groups_->collisions();
  for (std::size_t slice = 0; slice < planned.slices.size(); ++slice) {
    planned.slices[slice].group = groups_->group_of(slice);
    if (!slice_areas_.empty()) planned.slices[slice].clear = jobs::describe(cube_, slice_areas_[slice]);
  }
}

}  // namespace tm1flow::jobs
