#include <algorithm>
#include <filesystem>
#include <set>
#include <stop_token>

#include <tm1flow/csv.hpp>
#include <tm1flow/import_job.hpp>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "jobs/cube_load.hpp"
#include "jobs/import_files.hpp"
#include "jobs/job_run.hpp"
#include "jobs/mapping_setup.hpp"
#include "text/names.hpp"
#include "transform/csv_source.hpp"
#include "transform/mapping_rules.hpp"

namespace tm1flow {

namespace jobs {
namespace {

static_assert(!std::is_aggregate_v<import_job>, "GCC 12 miscompiles aggregate temporaries in a co_await");

/// Checks what only an import has, and returns its placeholders.
std::vector<std::string> checked_placeholders(const import_job& job) {
  if (job.target_cube_name.empty()) refuse("target_cube_name: is missing");
  csv_format format;
  format.delimiter = job.delimiter;
  format.decimal = job.decimal.value_or('.');
  validate(format);
  transform::validate(job);
  return slicing_dimensions(job);
}

query_options server_options(const import_job& job) {
  query_options options;
  options.sandbox_name = job.sandbox_name;
  options.spill_directory = job.spill_directory;
  return options;
}

/// A file on its way to the stage. Every member blocks.
class open_file {
 public:
  open_file(const std::filesystem::path& path, const import_job& job, slice_intake& intake)
      : file_(path),
        intake_(intake),
        source_([this](std::span<char> room) { return file_.read(room); }, job, intake.source(),
                intake.first()) {}

  /// Reads a few megabytes. False at the end.
  bool pump(slice_report& slice) {
    constexpr int buffers_in_one_go = 32;
    bool more = true;
    for (int i = 0; more && i < buffers_in_one_go; ++i) more = source_.pump();
    slice.cells_read = source_.records();
    if (!more) intake_.first().close();
    slice.sum_read = intake_.source().sum_of_parsed();
    if (!more && file_.has_changed()) bad_data(slice.file.string() + " changed while it was read");
    return more;
  }

 private:
  os::input_file file_;
  slice_intake& intake_;
  transform::csv_source source_;
};

class import_run final : public job_run {
 public:
  import_run(rest::client_core& core, import_job job)
      : core_(core),
        job_(std::move(job)),
        placeholders_(checked_placeholders(job_)),
        files_(job_, placeholders_),
        options_(server_options(job_)),
        context_(core.tm1(), options_),
        space_(job_.staging_memory_budget, job_.spill_directory),
        mapping_(job_, space_, job_.max_workers),
        target_(core, core, context_, job_, job_, space_, placeholders_) {}

  awaitable<void> prepare(std::stop_token stop) override {
    done.slices = co_await plan_slices(context_, job_, done.warnings, stop);
    co_await async::offload(core_.tm1().workers, [&] { files_.bind(done.slices); });
    co_await target_.describe(job_.target_cube_name, done.slices, stop);
    for (const model::dimension_ptr& dimension : target_.cube().dimensions) {
      mapping_.names.add_target(dimension);
    }
    std::vector<std::string> changed;
    co_await async::offload(core_.tm1().workers, [&] { changed = changed_columns(); });
    co_await set_up_mapping(context_, mapping_, changed, stop);

    slice_reach reach;
    reach.is_files = true;
    if (placeholders_.empty()) reach.entanglement = "without param_set_mdx_list, any file may hold any cell";
    for (const std::string& name : placeholders_) {
      const model::dimension_ptr dimension = co_await context_.model().dimension(name, stop);
      slicing_dimensions_.push_back(dimension);
      reach.parameters.push_back({dimension, name});
    }
    co_await target_.form_groups(done.slices, reach, mapping_);

    cube_load::source_facts facts;
    facts.needs_origins = !job_.sum_numeric_duplicates && (!transform::is_identity(job_) || !changed.empty());
    load_.emplace(core_, target_, mapping_, job_, job_, facts, done);
  }

  awaitable<void> describe(job_plan& planned, std::stop_token) override {
    target_.add_to(planned);
    co_await async::offload(core_.tm1().workers, [&] {
      for (std::size_t i = 0; i < done.slices.size(); ++i) {
        std::optional<slice_intake> intake;
        planned.slices[i].problem = problem_in(
            [&] { const open_file opened(done.slices[i].file, job_, open(intake, done.slices[i])); });
      }
    });
    std::ranges::copy(mapping_.warnings(), std::back_inserter(done.warnings));
  }

  awaitable<void> execute(std::stop_token stop) override {
    return load_->run([this](slice_report& slice, auto& intake,
                             std::stop_token own) { return read(slice, intake, std::move(own)); },
                      std::move(stop));
  }

 private:
  /// Those that the cube lacks, or in which a fallback or the hook can make two elements one.
  std::vector<std::string> changed_columns() const {
    std::set<std::string> names;
    for (const slice_report& slice : done.slices) {
      // A file that cannot be read will fail its own slice.
      problem_in([&] {
        os::input_file file(slice.file);
        const text::csv_reader reader([&](std::span<char> room) { return file.read(room); }, job_.delimiter);
        names.insert(reader.header().begin(), reader.header().end());
      });
    }
    for (const auto& pair : job_.csv_column_mapping) names.insert(pair.second);
    std::erase_if(names, [&](const std::string& name) {
      return text::same_name(name, transform::value_column) ||
             (target_.cube().position_of(name) && !job_.pre_load_function);
    });
    names.insert(job_.csv_columns_to_drop.begin(), job_.csv_columns_to_drop.end());
    for (const auto& pair : job_.fallback_elements) names.insert(pair.first);
    return {names.begin(), names.end()};
  }

  slice_intake& open(std::optional<slice_intake>& intake, const slice_report& slice) {
    std::vector<transform::slice_element> elements;
    for (std::size_t i = 0; i < slice.parameters.size(); ++i) {
      const model::dimension_ptr& dimension = slicing_dimensions_[i];
      const std::string& name = slice.parameters[i].second;
      elements.push_back({dimension, name, dimension->descendants(dimension->find_all(name))});
    }
    return load_->open(intake, slice, slice.file.string(), std::move(elements));
  }

  awaitable<void> read(slice_report& slice, std::optional<slice_intake>& intake, std::stop_token stop) {
    std::optional<open_file> file;
    for (bool more = true; more; async::throw_if_stopped(stop)) {
      co_await async::offload(core_.tm1().workers, [&] {
        if (!file) file.emplace(slice.file, job_, open(intake, slice));
        more = file->pump(slice);
      });
    }
  }

  rest::client_core& core_;
  import_job job_;
  std::vector<std::string> placeholders_;
  import_files files_;
  query_options options_;
  rest::query_context context_;
  stage::spool_space space_;
  transform::job_mapping mapping_;
  load_target target_;
  std::vector<model::dimension_ptr> slicing_dimensions_;
  std::optional<cube_load> load_;
};

job_maker maker_for(client& tm1, import_job job) {
  return [core = rest::client_core::of(tm1), job = std::move(job)]() mutable {
    return std::make_unique<import_run>(*core, std::move(job));
  };
}

}  // namespace
}  // namespace jobs

void validate(const import_job& job) {
  const std::vector<std::string> placeholders = jobs::checked_placeholders(job);
  const jobs::import_files files(job, placeholders);
  const jobs::target_clears clears(job, placeholders);
}

awaitable<job_plan> plan(client& tm1, import_job job) {
  return jobs::plan_job(rest::client_core::of(tm1), jobs::maker_for(tm1, std::move(job)));
}

awaitable<report> run(client& tm1, import_job job) {
  return jobs::run_job(rest::client_core::of(tm1), jobs::maker_for(tm1, std::move(job)));
}

}  // namespace tm1flow
