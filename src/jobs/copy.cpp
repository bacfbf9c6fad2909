#include <algorithm>
#include <stop_token>

#include <tm1flow/copy_job.hpp>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "jobs/cube_load.hpp"
#include "jobs/job_run.hpp"
#include "jobs/mapping_setup.hpp"
#include "jobs/source_clearing.hpp"
#include "jobs/source_queries.hpp"
#include "rest/file_query.hpp"
#include "text/mdx_reach.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"
#include "transform/cube_source.hpp"
#include "transform/mapping_rules.hpp"

namespace tm1flow {

namespace jobs {
namespace {

static_assert(!std::is_aggregate_v<copy_job>, "GCC 12 miscompiles aggregate temporaries in a co_await");

enum class same_server : std::uint8_t { no, perhaps, yes };

query_options target_options_of(const copy_job& job) {
  query_options options;
  options.sandbox_name = job.target_sandbox_name.value_or(job.sandbox_name);
  options.spill_directory = job.spill_directory;
  return options;
}

awaitable<void> read_server_name(rest::service tm1, std::string& name, std::stop_token stop) {
  try {
    const rest_reply reply =
        co_await rest::send(tm1, rest_request("GET", "Configuration/ServerName/$value"), stop);
    name = text::fold(reply.body);
  } catch (const error& failure) {
    if (!rest::is_refusal(failure)) throw;
  }
}

class feeding_sink final : public rest::cell_sink {
 public:
  feeding_sink(slice_intake& intake, slice_report& slice)
      : source(intake.source(), intake.first()), slice_(slice) {}

  bool accept(cell_batch& batch) override {
    source.accept(batch);
    batch.clear();
    slice_.cells_read = source.read().cells;
    slice_.sum_read = source.read().sum.total();
    return true;
  }

  transform::cube_source source;

 private:
  slice_report& slice_;
};

class copy_run final : public job_run {
 public:
  copy_run(rest::client_core& source, rest::client_core& target, copy_job job)
      : home_(source),
        other_(target),
        job_(std::move(job)),
        queries_(job_, job_),
        context_(source.tm1(), job_),
        target_options_(target_options_of(job_)),
        target_context_(target.tm1(), target_options_),
        space_(job_.staging_memory_budget, job_.spill_directory),
        mapping_(job_, space_, job_.max_workers),
        target_(source, target, target_context_, job_, job_, space_, queries_.placeholders()) {
    if (&source == &target) target_context_.share_model_of(context_);
    if (!job_.clear_source) return;
    clearing_.emplace(context_, job_, job_, space_);
    // Otherwise a second run would write the cells that the first has emptied over those that it delivered.
    job_.skip_zeros = true;
  }

  awaitable<void> prepare(std::stop_token stop) override {
    done.slices = co_await queries_.plan_slices(context_, done.warnings, stop);
    co_await context_.load_aliases(stop);
    read_files_ = co_await choose_files(context_, job_, false, stop);
    const std::vector<std::string> cubes = queries_.cubes_of(done.slices);
    for (const std::string& name : cubes) {
      const rest::cube_facts facts = co_await rest::describe_cube(context_.tm1(), name, stop);
      sources_.push_back(facts);
    }
    if (job_.target_cube_name.empty() && cubes.size() != 1) {
      refuse("target_cube_name: is needed unless the job reads exactly one cube");
    }
    const std::string cube = job_.target_cube_name.empty() ? cubes.front() : job_.target_cube_name;
    co_await target_.describe(cube, done.slices, stop);
    server_ = co_await compare_servers(stop);

    for (const model::dimension_ptr& dimension : target_.cube().dimensions) {
      mapping_.names.add_target(dimension);
    }
    co_await set_up_mapping(context_, mapping_, changed_columns(), stop);
    mapping_.guards_source = reads_target() && server_ == same_server::yes && in_same_sandbox();
    if (mapping_.guards_source) check_replacements();
    slice_reach reach;
    co_await find_reach(reach, stop);

    cube_load::source_facts facts;
    facts.needs_origins = true;
    const bool hides_origins =
        queries_.has_varying_with_clause() || transform::has_step(job_, mapping_method::pivot);
    facts.origins = hides_origins ? stage::same_origin::is_ambiguous : stage::same_origin::counts_once;
    facts.is_changed_by_writes = reach.reads_target;
    facts.keeps_written_cells = clearing_ && reach.reads_target && in_same_sandbox();
    if (clearing_ && reach.reads_target) check_move_within_cube();
    if (clearing_) co_await clearing_->prepare(cubes, done.slices.size(), stop);
    co_await target_.form_groups(done.slices, reach, mapping_);
    load_.emplace(home_, target_, mapping_, job_, job_, facts, done);
  }

  awaitable<void> describe(job_plan& planned, std::stop_token stop) override {
    target_.add_to(planned);
    planned.read_path = path_for(read_files_);
    for (std::size_t i = 0; i < done.slices.size(); ++i) {
      planned.slices[i].mdx = queries_.mdx_for(done.slices[i]);
    }
    if (done.slices.empty()) co_return;
    const cell_batch layout = co_await read_layout(context_, planned.slices.front().mdx, stop);
    co_await async::offload(home_.tm1().workers, [&] {
      std::optional<slice_intake> intake;
      open(intake, done.slices.front());
      planned.slices.front().problem =
          problem_in([&] { transform::cube_source(intake->source(), intake->first()).accept(layout); });
    });
    std::ranges::copy(mapping_.warnings(), std::back_inserter(done.warnings));
  }

  awaitable<void> execute(std::stop_token stop) override {
    co_await load_->run([this](slice_report& slice, auto& intake,
                               std::stop_token own) { return read(slice, intake, std::move(own)); },
                        stop);
    if (!clearing_) co_return;
    // A second run finds the emptied slices empty. That does harm where it clears, or adds them up with
    // others.
    const bool reruns_safely =
        !target_.has_clear() && !reads_target() && (job_.increment || target_.groups().collisions().empty());
    const write::unit written = load_->written();
    co_await clearing_->run(done, delivered_slices(), reruns_safely,
                            reads_target() && in_same_sandbox() ? &written : nullptr, stop);
  }

 private:
  // One server has many addresses, so only different names prove that there are two.
  awaitable<same_server> compare_servers(std::stop_token stop) {
    if (&home_ == &other_ || home_.tm1().sessions.url() == other_.tm1().sessions.url()) {
      co_return same_server::yes;
    }
    std::string source;
    std::string target;
    co_await read_server_name(home_.tm1(), source, stop);
    co_await target_.on_server(
        [&](std::stop_token own) { return read_server_name(other_.tm1(), target, std::move(own)); }, stop);
    co_return source != target && !source.empty() && !target.empty() ? same_server::no : same_server::perhaps;
  }

  bool reads_target() const {
    const auto is_target = [&](const rest::cube_facts& cube) {
      return text::same_name(cube.name, target_.cube().name);
    };
    return server_ != same_server::no && std::ranges::any_of(sources_, is_target);
  }

  bool in_same_sandbox() const { return text::same_name(job_.sandbox_name, target_options_.sandbox_name); }

  // By group, since a cell that two slices read is rejected only in the first.
  std::vector<bool> delivered_slices() const {
    std::vector<bool> delivered(done.slices.size());
    for (const auto& members : target_.groups().members()) {
      const bool is_whole = std::ranges::all_of(members, [&](std::size_t slice) {
        return done.slices[slice].status == run_status::succeeded && done.slices[slice].cells_rejected == 0;
      });
      for (const std::size_t slice : members) delivered[slice] = is_whole;
    }
    return delivered;
  }

  /// Catches `{Forecast: Actual}` where `{Actual: Forecast}` was meant.
  void check_replacements() {
    for (const std::string& mdx : queries_.samples()) {
      for (const text::named_member& member : text::named_members(mdx)) {
        const auto column = text::column_confined_to(mdx, member.dimension, member.element);
        const auto route = column ? mapping_.route_of(*column) : std::nullopt;
        const model::dimension_ptr dimension = mapping_.names.source(member.dimension);
        if (!route || route->changes.empty() || !dimension || !job_.data_mdx_list.empty()) continue;
        const model::element_id id = dimension->find(member.element, member.hierarchy);
        if (id == model::no_element || !dimension->is_leaf(id) || route->lists(member.element)) {
          continue;
        }
        refuse("mapping_steps: the query reads only " + text::quote(member.element) + " of " +
               text::quote(*column) +
               ", and no replace step changes that, so cells would be written back over their own source");
      }
    }
  }

  void check_move_within_cube() const {
    if (job_.sandbox_name.empty() && !in_same_sandbox()) {
      refuse("clear_source: the target sandbox lies over the base data that would be emptied");
    }
    if (server_ == same_server::perhaps) {
      refuse(
          "clear_source: the two servers have one name, so the target may be the source itself. If it is, "
          "use one instance");
    }
    if (job_.increment && in_same_sandbox()) {
      refuse("clear_source: within one cube, increment would add to cells that are also to be emptied");
    }
  }

  /// Those that the target lacks, or in which a fallback or the hook can make two elements one.
  std::vector<std::string> changed_columns() const {
    // Several queries, or a column that is dropped by summing, can show a dimension through two hierarchies.
    const bool all =
        job_.pre_load_function || !job_.data_mdx_list.empty() || job_.sum_numeric_duplicates == true;
    std::vector<std::string> names;
    for (const rest::cube_facts& cube : sources_) {
      std::ranges::copy_if(cube.dimensions, std::back_inserter(names),
                           [&](const std::string& name) { return all || !target_.cube().position_of(name); });
    }
    for (const auto& pair : job_.fallback_elements) names.push_back(pair.first);
    return names;
  }

  std::string entanglement(bool sees_rules) const {
    if (!job_.data_mdx_list.empty()) return "the queries of data_mdx_list may hold the same cells";
    if (server_ == same_server::no) return {};
    if (target_.cube().is_control()) return "the target is a control cube, on which any query may depend";
    if (!sees_rules) return "this user cannot see whether rules make the source depend on the target";
    for (const rest::cube_facts& cube : sources_) {
      if (cube.shows_rules) {
        return "the rules of " + text::quote(cube.name) + " may make it depend on the target";
      }
    }
    const std::string mdx = queries_.samples().front();
    const bool looks_at_target =
        reads_target() ? text::may_look_at_other_cells(mdx)
                       : text::mentions(mdx, target_.cube().name) && text::may_look_at_other_cells(mdx);
    return looks_at_target ? "the query may depend on other cells of the target than its own" : "";
  }

  awaitable<void> find_reach(slice_reach& reach, std::stop_token stop) {
    reach.reads_target = reads_target();
    if (done.slices.size() < 2) co_return;
    const rest::user_rights rights = co_await context_.model().rights(stop);
    reach.entanglement = entanglement(rights.sees_rules);
    for (std::size_t i = 0; reach.entanglement.empty() && i < queries_.placeholders().size(); ++i) {
      reach.parameters.push_back({nullptr, queries_.column_confined_by(i)});
      if (!reach.parameters.back().column) continue;
      const model::dimension_ptr dimension =
          co_await context_.model().dimension(queries_.placeholders()[i], stop);
      reach.parameters.back().dimension = dimension;
    }
  }

  slice_intake& open(std::optional<slice_intake>& intake, const slice_report& slice) {
    return load_->open(intake, slice, name_of(slice), {},
                       clearing_ ? clearing_->watch(load_->index_of(slice)) : nullptr);
  }

  awaitable<void> read(slice_report& slice, std::optional<slice_intake>& intake, std::stop_token stop) {
    slice.cells_read = 0;
    slice.sum_read = 0;
    feeding_sink sink(open(intake, slice), slice);
    const auto reader = rest::make_reader(context_, queries_.mdx_for(slice), read_files_, stop);
    co_await async::finally(reader->read_to_end(sink), reader->finish());
    co_await async::offload(home_.tm1().workers, [&] { sink.source.close(); });
    slice.cells_repeated = reader->repeats();
  }

  rest::client_core& home_;
  rest::client_core& other_;
  copy_job job_;
  source_queries queries_;
  rest::query_context context_;
  query_options target_options_;
  rest::query_context target_context_;
  stage::spool_space space_;
  transform::job_mapping mapping_;
  load_target target_;
  std::optional<source_clearing> clearing_;

  std::optional<rest::file_support> read_files_;
  std::vector<rest::cube_facts> sources_;
  same_server server_ = same_server::yes;
  std::optional<cube_load> load_;
};

job_maker maker_for(client& source, client& target, copy_job job) {
  return [from = rest::client_core::of(source), to = rest::client_core::of(target),
          job = std::move(job)]() mutable { return std::make_unique<copy_run>(*from, *to, std::move(job)); };
}

}  // namespace
}  // namespace jobs

void validate(const copy_job& job) {
  const jobs::source_queries queries(job, job);
  const jobs::target_clears clears(job, queries.placeholders());
}

awaitable<job_plan> plan(client& tm1, copy_job job) {
  return plan(tm1, tm1, std::move(job));
}

awaitable<job_plan> plan(client& source, client& target, copy_job job) {
  return jobs::plan_job(rest::client_core::of(source), jobs::maker_for(source, target, std::move(job)));
}

awaitable<report> run(client& tm1, copy_job job) {
  return run(tm1, tm1, std::move(job));
}

awaitable<report> run(client& source, client& target, copy_job job) {
  return jobs::run_job(rest::client_core::of(source), jobs::maker_for(source, target, std::move(job)));
}

}  // namespace tm1flow
