#include <set>

#include <tm1flow/export_job.hpp>

#include "async/hop.hpp"
#include "jobs/csv_file.hpp"
#include "jobs/export_templates.hpp"
#include "jobs/plan.hpp"
#include "jobs/scheduler.hpp"
#include "rest/query_reader.hpp"

namespace tm1flow {
namespace jobs {
namespace {

static_assert(!std::is_aggregate_v<export_job>, "GCC 12 miscompiles aggregate temporaries in a co_await");

/// One attempt to turn a slice's query into its file.
class slice_export final : rest::cell_sink {
 public:
  slice_export(rest::query_context& context, const csv_format& format, std::string mdx, slice_report& slice,
               std::stop_token stop)
      : workers_(context.tm1().workers),
        format_(format),
        slice_(slice),
        reader_(context, std::move(mdx), std::move(stop)),
        background_(context.tm1().sessions.strand()) {}

  awaitable<void> run() { return async::finally(write_file(), clean_up()); }

 private:
  bool accept(cell_batch& batch) override {
    if (!file_) file_.emplace(slice_.file, format_, *batch.layout);
    file_->write(batch);
    batch.clear();
    slice_.cells_read = file_->cells();
    slice_.sum_read = file_->sum();
    return true;
  }

  awaitable<void> write_file() {
    slice_.cells_read = 0;
    slice_.sum_read = 0;
    co_await reader_.read_to_end(*this);
    release_cellset();  // While the disk syncs.
    co_await async::offload(workers_, [&] { file_->commit(); });
    slice_.cells_repeated = reader_.repeats();
    slice_.cells_written = file_->cells();
    slice_.sum_written = file_->sum();
    file_.reset();
  }

  void release_cellset() {
    if (!std::exchange(releasing_, true)) background_.spawn(reader_.finish());
  }

  awaitable<void> clean_up() {
    release_cellset();
    if (file_) co_await async::offload(workers_, [&] { file_.reset(); });
    co_await background_.join();
  }

  const any_io_executor& workers_;
  const csv_format& format_;
  slice_report& slice_;
  rest::query_reader reader_;
  std::optional<csv_file> file_;
  async::task_group background_;
  bool releasing_ = false;
};

awaitable<void> export_slice(rest::query_context& context, const csv_format& format, std::string mdx,
                             slice_report& slice, std::stop_token stop) {
  slice_export attempt(context, format, std::move(mdx), slice, std::move(stop));
  co_await attempt.run();
}

void sync_folders(const export_job& job, const report& done) {
  std::set<std::filesystem::path> folders{job.target_csv_output_dir};
  for (const slice_report& slice : done.slices) folders.insert(slice.file.parent_path());
  for (const auto& folder : folders) os::sync_folder(folder);
}

awaitable<void> export_all(rest::client_core& core, const export_job& job, report& done,
                           std::stop_token stop) {
  const export_templates templates(job);
  rest::query_context context(core.tm1(), job);
  done.slices = co_await plan_slices(context, job, stop);
  co_await context.load_aliases(stop);
  co_await async::offload(core.tm1().workers, [&] {
    templates.name_files(done.slices);
    os::create_folder(job.target_csv_output_dir);
  });

  const auto attempt = [&](slice_report& slice, std::stop_token slice_stop) {
    return export_slice(context, job, templates.mdx_for(slice), slice, std::move(slice_stop));
  };
  co_await run_slices(core, job, done.slices, attempt, stop);
  co_await async::offload(core.tm1().workers, [&] { sync_folders(job, done); });
}

awaitable<report> run_export(std::shared_ptr<rest::client_core> core, export_job job) {
  report done;
  done.started = std::chrono::system_clock::now();
  const auto started = clock::now();
  const std::stop_source stop;
  co_await core->call(stop, export_all(*core, job, done, stop.get_token()));
  done.elapsed = clock::now() - started;
  co_return done;
}

}  // namespace
}  // namespace jobs

void validate(const export_job& job) {
  const jobs::export_templates checked(job);
}

awaitable<report> run(client& tm1, export_job job) {
  return jobs::run_export(rest::client_core::of(tm1), std::move(job));
}

}  // namespace tm1flow
