#include <algorithm>
#include <filesystem>
#include <set>
#include <stop_token>
#include <utility>

#include <tm1flow/export_job.hpp>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "jobs/export_output.hpp"
#include "jobs/export_templates.hpp"
#include "jobs/job_run.hpp"
#include "jobs/mapping_setup.hpp"
#include "jobs/scheduler.hpp"
#include "jobs/source_clearing.hpp"
#include "rest/file_query.hpp"
#include "transform/mapping_rules.hpp"

namespace tm1flow {

namespace jobs {
namespace {

static_assert(!std::is_aggregate_v<export_job>, "GCC 12 miscompiles aggregate temporaries in a co_await");

/// One attempt to turn a slice's query into its file.
class slice_export final : rest::cell_sink {
 public:
  slice_export(rest::service tm1, std::unique_ptr<rest::cell_reader> reader,
               std::unique_ptr<export_output> output, slice_report& slice)
      : workers_(tm1.workers),
        slice_(slice),
        reader_(std::move(reader)),
        output_(std::move(output)),
        background_(tm1.sessions.strand()) {}

  awaitable<void> run() { return async::finally(write_file(), clean_up()); }

 private:
  bool accept(cell_batch& batch) override {
    output_->write(batch);
    batch.clear();
    return true;
  }

  awaitable<void> write_file() {
    slice_.cells_read = 0;
    slice_.sum_read = 0;
    co_await reader_->read_to_end(*this);
    release_cellset();  // While the disk syncs.
    co_await async::offload(workers_, [&] {
      output_->commit();
      output_.reset();
    });
    slice_.cells_repeated = reader_->repeats();
  }

  void release_cellset() {
    if (!std::exchange(releasing_, true)) background_.spawn(reader_->finish());
  }

  awaitable<void> clean_up() {
    release_cellset();
    if (output_) co_await async::offload(workers_, [&] { output_.reset(); });
    co_await background_.join();
  }

  const any_io_executor& workers_;
  slice_report& slice_;
  std::unique_ptr<rest::cell_reader> reader_;
  std::unique_ptr<export_output> output_;
  async::task_group background_;
  bool releasing_ = false;
};

class export_run final : public job_run {
 public:
  export_run(rest::client_core& core, export_job job)
      : core_(core),
        job_(std::move(job)),
        templates_(job_),
        context_(core.tm1(), job_),
        space_(job_.staging_memory_budget, job_.spill_directory),
        mapping_(job_, space_, job_.max_workers) {
    if (job_.clear_source) clearing_.emplace(context_, job_, job_, space_);
  }

  awaitable<void> prepare(std::stop_token stop) override {
    done.slices = co_await templates_.plan_slices(context_, done.warnings, stop);
    co_await context_.load_aliases(stop);
    files_ = co_await choose_files(context_, job_, false, stop);
    co_await async::offload(core_.tm1().workers, [&] {
      templates_.name_files(done.slices);
      if (clearing_) check_files_are_new();
    });
    if (!is_mapped()) co_return;

    const std::vector<std::string> cubes = templates_.cubes_of(done.slices);
    std::vector<std::string> changed;
    for (std::size_t i = 0; job_.pre_load_function && job_.sum_numeric_duplicates && i < cubes.size(); ++i) {
      const rest::cube_facts facts = co_await rest::describe_cube(core_.tm1(), cubes[i], stop);
      std::ranges::copy(facts.dimensions, std::back_inserter(changed));
    }
    co_await set_up_mapping(context_, mapping_, changed, stop);
    if (clearing_) co_await clearing_->prepare(cubes, done.slices.size(), stop);
  }

  awaitable<void> describe(job_plan& planned, std::stop_token stop) override {
    planned.read_path = path_for(files_);
    for (std::size_t i = 0; i < done.slices.size(); ++i) {
      planned.slices[i].mdx = templates_.mdx_for(done.slices[i]);
    }
    if (done.slices.empty()) co_return;
    const cell_batch layout = co_await read_layout(context_, planned.slices.front().mdx, stop);
    co_await async::offload(core_.tm1().workers, [&] {
      planned.slices.front().problem = problem_in([&] { check_mapping(job_, mapping_, layout); });
    });
    std::ranges::copy(mapping_.warnings(), std::back_inserter(done.warnings));
  }

  awaitable<void> execute(std::stop_token stop) override {
    co_await async::offload(core_.tm1().workers, [&] { os::create_folder(job_.target_csv_output_dir); });
    const auto attempt = [this](slice_report& slice, std::stop_token own) {
      return export_slice(slice, std::move(own));
    };
    co_await run_slices(core_, job_, done.slices, attempt, stop);
    co_await async::offload(core_.tm1().workers, [&] { sync_folders(); });
    std::ranges::copy(mapping_.warnings(), std::back_inserter(done.warnings));
    if (!clearing_) co_return;
    std::vector<bool> delivered;
    delivered.reserve(done.slices.size());
    for (const slice_report& slice : done.slices) delivered.push_back(slice.status == run_status::succeeded);
    co_await clearing_->run(done, delivered, false, nullptr, stop);
  }

 private:
  bool is_mapped() const { return !transform::is_identity(job_) || job_.sum_numeric_duplicates || clearing_; }

  std::unique_ptr<export_output> output_for(slice_report& slice) {
    if (!is_mapped()) return plain_output(job_, slice);
    const auto index = static_cast<std::size_t>(&slice - done.slices.data());
    return mapped_output(job_, slice, mapping_, clearing_ ? clearing_->watch(index) : nullptr);
  }

  awaitable<void> export_slice(slice_report& slice, std::stop_token stop) {
    slice_export attempt(core_.tm1(), rest::make_reader(context_, templates_.mdx_for(slice), files_, stop),
                         output_for(slice), slice);
    co_await attempt.run();
  }

  void check_files_are_new() const {
    for (const slice_report& slice : done.slices) {
      std::error_code absent;
      if (!std::filesystem::exists(slice.file, absent)) continue;
      refuse("clear_source: " + slice.file.string() +
             " may be the only copy of cells that an earlier run has cleared. Move it first");
    }
  }

  void sync_folders() const {
    std::set<std::filesystem::path> folders{job_.target_csv_output_dir};
    for (const slice_report& slice : done.slices) folders.insert(slice.file.parent_path());
    for (const auto& folder : folders) os::sync_folder(folder);
  }

  rest::client_core& core_;
  export_job job_;
  export_templates templates_;
  rest::query_context context_;
  stage::spool_space space_;
  transform::job_mapping mapping_;
  std::optional<source_clearing> clearing_;
  std::optional<rest::file_support> files_;
};

job_maker maker_for(client& tm1, export_job job) {
  return [core = rest::client_core::of(tm1), job = std::move(job)]() mutable {
    return std::make_unique<export_run>(*core, std::move(job));
  };
}

}  // namespace
}  // namespace jobs

void validate(const export_job& job) {
  const jobs::export_templates checked(job);
}

awaitable<job_plan> plan(client& tm1, export_job job) {
  return jobs::plan_job(rest::client_core::of(tm1), jobs::maker_for(tm1, std::move(job)));
}

awaitable<report> run(client& tm1, export_job job) {
  return jobs::run_job(rest::client_core::of(tm1), jobs::maker_for(tm1, std::move(job)));
}

}  // namespace tm1flow
