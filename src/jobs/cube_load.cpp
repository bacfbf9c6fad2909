#include "jobs/cube_load.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "transform/user_steps.hpp"
#include "write/loader.hpp"
#include "write/transaction_log.hpp"
#include "write/writers.hpp"

namespace tm1flow::jobs {

namespace fs = std::filesystem;
namespace {

transform::step_context context_for(transform::job_mapping& mapping, transform::reading& source,
                                    const transform::cube_rules& rules) {
  const auto is_lenient = [](const auto& rule) { return rule.rejects || rule.fallback != model::no_element; };
  return {mapping, source, std::ranges::any_of(rules.dimensions, is_lenient)};
}

bool has_shared_group(const load_target& target) {
  return std::ranges::any_of(target.groups().members(),
                             [](const auto& members) { return members.size() > 1; });
}

stage::duplicates policy_of(const mapping_options& options) {
  if (!options.sum_numeric_duplicates) return stage::duplicates::sum_unless_accident;
  return *options.sum_numeric_duplicates ? stage::duplicates::sum : stage::duplicates::refuse;
}

awaitable<void> switch_off(write::transaction_log& log, bool& has_log, std::stop_token stop) {
  has_log = co_await log.switch_off(stop);
}

awaitable<void> restore(load_target& target, write::transaction_log& log, report& done) {
  try {
    co_await target.on_server([&](const std::stop_token&) { return log.restore(); }, std::stop_token());
  } catch (const error& failure) {
    done.error = failure;
  }
}

awaitable<void> run_unlogged(load_target& target, write::transaction_log& log, awaitable<void> work,
                             report& done, std::stop_token stop) {
  bool has_log = false;
  co_await target.on_server([&](std::stop_token own) { return switch_off(log, has_log, std::move(own)); },
                            stop);
  if (!has_log) {
    done.warnings.emplace_back("deactivate_transaction_log: the server has no transaction log for this cube");
  }
  co_await std::move(work);
}

awaitable<void> commit_into(write::destination& target, const write::unit& cells, bool verify,
                            const std::function<void()>& before_changing, write::outcome& result,
                            std::stop_token stop) {
  result = co_await write::commit(target, cells, verify, before_changing, stop);
}

}  // namespace

slice_intake::slice_intake(std::string label, transform::job_mapping& mapping, load_target& target,
                           const stage::row_format& format, transform::slice_bounds bounds,
                           transform::step_ptr last_step)
    : source_(std::move(label)),
      staged_(std::make_unique<staged_slice>(format, mapping.space(), mapping.workers())),
      sink_(target.rules(), mapping.names, source_, std::move(bounds), format, staged_->rows,
            [this](const auto&... row) { staged_->reject_lines.append(rejects_file::line_for(row...)); }),
      steps_(context_for(mapping, source_, target.rules())) {
  if (target.destination().files) sink_.check_text = write::loader_obstacle;
  transform::add_user_steps(steps_, context_for(mapping, source_, target.rules()), &target.rules());
  if (last_step) steps_.add(std::move(last_step));
  first_ = &steps_.ending_in(sink_);
}

std::unique_ptr<staged_slice> slice_intake::finish() {
  staged_->reject_lines.seal();
  staged_->rejected = sink_.rejected();
  return std::move(staged_);
}

cube_load::cube_load(rest::client_core& home, load_target& target, transform::job_mapping& mapping,
                     const transfer_options& job, const target_options& options, source_facts facts,
                     report& done)
    : home_(home),
      target_(target),
      mapping_(mapping),
      job_(job),
      options_(options),
      facts_(facts),
      done_(done),
      format_(stage::row_format::of(target.cube(), facts.needs_origins && has_shared_group(target),
                                    mapping.lineage)),
      rejects_(target.cube(), options.rejects_file.empty()
                                  ? new_file_in(job.state_directory / "rejects", target.cube())
                                  : options.rejects_file),
      staged_(done.slices.size()) {
  for (const auto& members : target.groups().members()) groups_.push_back({members.size()});
}

slice_intake& cube_load::open(std::optional<slice_intake>& intake, const slice_report& slice,
                              std::string label, std::vector<transform::slice_element> elements,
                              transform::step_ptr last_step) {
  transform::slice_bounds bounds{std::move(elements), target_.groups().fences_of(index_of(slice))};
  return intake.emplace(std::move(label), mapping_, target_, format_, std::move(bounds),
                        std::move(last_step));
}

awaitable<void> cube_load::run(slice_reader read, std::stop_token stop) {
  stop_ = stop;
  // Even if it stays empty, so that an earlier run's is not taken for this one's.
  if (!options_.rejects_file.empty()) {
    co_await async::offload(home_.tm1().workers, [&] { rejects_.create(); });
  }
  if (options_.deactivate_transaction_log) {
    write::transaction_log log(target_.destination().tm1, target_.cube().name);
    co_await async::finally(run_unlogged(target_, log, run_all(read), done_, stop),
                            restore(target_, log, done_));
  } else {
    co_await run_all(read);
  }
  done_.rejects_file = rejects_.path_if_used();
  std::ranges::copy(mapping_.warnings(), std::back_inserter(done_.warnings));
}

awaitable<void> cube_load::run_all(const slice_reader& read) {
  if (done_.slices.empty() && target_.has_clear()) empty_groups_.push_back(0);
  const slice_attempt attempt = [&](slice_report& slice, std::stop_token stop) {
    return stage_slice(read, slice, std::move(stop));
  };
  const slice_sequel sequel = [this](slice_report& slice) { return after_staging(slice); };
  co_await run_slices(home_, job_, done_.slices, attempt, stop_, sequel);
  co_await commit_empty_groups();
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    if (!groups_[group].is_settled) abandon(group);
  }
}

awaitable<void> cube_load::stage_slice(const slice_reader& read, slice_report& slice, std::stop_token stop) {
  std::optional<slice_intake> intake;
  slice.cells_rejected = 0;
  try {
    co_await read(slice, intake, stop);
  } catch (const error&) {
    if (intake) slice.cells_rejected = intake->source().bad_rows();
    throw;
  }
  co_await async::offload(home_.tm1().workers, [&] {
    staged_[index_of(slice)] = intake->finish();
    intake.reset();
  });
}

bool cube_load::has_values(std::size_t group) const {
  return std::ranges::any_of(target_.groups().members()[group],
                             [&](std::size_t slice) { return staged_[slice]->rows.has_values(); });
}

awaitable<void> cube_load::after_staging(slice_report& slice) {
  const std::size_t group = target_.groups().group_of(index_of(slice));
  group_state& state = groups_[group];
  if (slice.status != run_status::succeeded && state.culprit == nullptr) state.culprit = &slice;
  if (--state.unread > 0) co_return;
  if (state.culprit != nullptr) co_return abandon(group);

  has_any_value_ = has_any_value_ || has_values(group);
  if (!has_any_value_ && target_.has_clear() && !options_.allow_empty_source) {
    co_return empty_groups_.push_back(group);
  }
  co_await commit(group);
}

awaitable<void> cube_load::commit_empty_groups() {
  const bool has_failure =
      std::ranges::any_of(done_.slices, [](const slice_report& slice) { return slice.error.has_value(); });
  if (stop_.stop_requested() || (has_failure && (job_.fail_fast || !has_any_value_))) co_return;
  if (has_any_value_ || options_.allow_empty_source) {
    co_return co_await async::for_each_index(empty_groups_.size(), job_.max_workers,
                                             [this](std::size_t i) { return commit(empty_groups_[i]); });
  }
  const error nothing(errc::bad_data,
                      "the job has no value to write, so nothing was cleared. If that is meant, write "
                      "allow_empty_source: true");
  for (const std::size_t group : empty_groups_) fail(group, nothing);
}

awaitable<void> cube_load::commit(std::size_t group) {
  const std::vector<std::size_t>& members = target_.groups().members()[group];
  const auto time = job_.slice_timeout * static_cast<std::int64_t>(members.size());
  const async::deadline limit(home_.tm1().sessions.strand(), stop_,
                              std::min<std::chrono::milliseconds>(time, std::chrono::years(1)));
  write::unit cells(format_);
  fs::path saved;
  std::optional<error> failure;
  try {
    co_await write_unit(group, cells, saved, limit.token());
  } catch (const std::exception&) {
    failure = blaming_timeout(current_error(), limit, job_);
  }

  const bool is_in_doubt =
      failure && (failure->code() == errc::partly_written || failure->code() == errc::outcome_unknown);
  try {
    if (is_in_doubt && saved.empty()) {
      const fs::path path = new_file_in(job_.state_directory / "unwritten", target_.cube());
      co_await async::offload(home_.tm1().workers, [&] { save_cells(target_.cube(), cells, path); });
      saved = path;
    } else if (!is_in_doubt && !saved.empty()) {
      co_await async::offload(home_.tm1().workers, [&] { fs::remove(std::exchange(saved, {})); });
    }
  } catch (const std::exception&) {
    done_.warnings.emplace_back(current_error().what());
  }
  if (is_in_doubt && options_.increment) {
    failure = with_place("some or all of the increments may have been added, so check before repeating any: ",
                         *failure);
  }
  if (failure) fail(group, *failure, saved);
  groups_[group].is_settled = true;
  if (facts_.keeps_written_cells && (!failure || is_in_doubt)) co_return;
  for (const std::size_t slice : members) staged_[slice].reset();
}

awaitable<void> cube_load::write_unit(std::size_t group, write::unit& cells, fs::path& saved,
                                      std::stop_token stop) {
  const std::vector<std::size_t>& members = target_.groups().members()[group];
  for (const std::size_t slice : members) cells.rows.push_back(&staged_[slice]->rows);
  cells.rules.policy = policy_of(job_);
  cells.rules.origins = facts_.origins;
  cells.rules.describe_cell = [this](std::span<const model::element_id> ids) {
    return target_.cube().describe(ids);
  };
  cells.mode = options_.increment ? write::write_mode::increment : write::write_mode::replace;
  cells.skips_refused = options_.skip_non_updateable;
  // The rejects first, since the write may erase their source.
  co_await async::offload(home_.tm1().workers, [&] {
    cells.clears = target_.clears_of(members);
    for (const std::size_t slice : members) rejects_.add(staged_[slice]->reject_lines);
  });

  std::function<void()> save;
  if (facts_.is_changed_by_writes) {
    save = [&] {
      const fs::path path = new_file_in(job_.state_directory / "unwritten", target_.cube());
      save_cells(target_.cube(), cells, path);
      saved = path;
    };
  }
  write::outcome result;
  co_await target_.on_server(
      [&](std::stop_token own) {
        return commit_into(target_.destination(), cells, options_.verify, save, result, std::move(own));
      },
      stop);
  try {
    if (result.refused.empty()) co_return account(group, cells, result);
    co_await async::offload(home_.tm1().workers, [&] { account(group, cells, result); });
  } catch (const std::exception&) {
    throw error(
        errc::partly_written,
        std::string("written, but the cells that were skipped cannot be listed: ") + current_error().what())
        .after_sending();
  }
}

void cube_load::account(std::size_t group, const write::unit& cells, const write::outcome& result) {
  std::vector<stage::source_figures> figures = result.figures;
  if (!result.refused.empty()) {
    stage::spool lines(mapping_.space());
    stage::merged_cells all = cells.cells();
    all.refuse_cells(result.refused, [&](std::span<const model::element_id> ids, const value& content,
                                         const std::string& place) {
      lines.append(rejects_file::line_for(target_.cube().names_of(ids), content,
                                          "the server does not let the cell be written", place));
    });
    while (all.next()) {
    }
    figures = all.figures();
    lines.seal();
    rejects_.add(lines);
  }

  const std::vector<std::size_t>& members = target_.groups().members()[group];
  for (std::size_t i = 0; i < members.size(); ++i) {
    slice_report& slice = done_.slices[members[i]];
    const tally& rejected = staged_[members[i]]->rejected;
    slice.cells_repeated += figures[i].repeated.cells;
    slice.cells_merged = figures[i].merged.cells;
    slice.cells_rejected = rejected.cells + figures[i].refused.cells;
    slice.cells_written = figures[i].kept.cells;
    slice.cells_mapped = slice.cells_merged + slice.cells_rejected + slice.cells_written;
    slice.sum_merged = figures[i].merged.sum.total();
    slice.sum_rejected = rejected.sum.total() + figures[i].refused.sum.total();
    slice.sum_written = figures[i].kept.sum.total();
    slice.sum_mapped = slice.sum_rejected + slice.sum_written;
  }
}

void cube_load::fail(std::size_t group, const error& failure, const fs::path& saved) {
  groups_[group].is_settled = true;
  if (done_.slices.empty()) done_.error = failure;
  for (const std::size_t slice : target_.groups().members()[group]) {
    record_failure(done_.slices[slice], failure);
    done_.slices[slice].unwritten_file = saved;
  }
}

void cube_load::abandon(std::size_t group) {
  group_state& state = groups_[group];
  state.is_settled = true;
  for (const std::size_t member : target_.groups().members()[group]) {
    staged_[member].reset();
    slice_report& slice = done_.slices[member];
    if (slice.status != run_status::succeeded) continue;
    slice.status = stop_.stop_requested() ? run_status::cancelled : run_status::skipped;
    if (state.culprit == nullptr || slice.status == run_status::cancelled) continue;
    const std::string culprit =
        state.culprit->parameters.empty() ? state.culprit->file.string() : name_of(*state.culprit);
    slice.error = error(state.culprit->error->code(),
                        "not written, since it is committed together with " + culprit + ", which failed");
  }
}

write::unit cube_load::written() const {
  write::unit cells(format_);
  cells.rules.policy = stage::duplicates::sum;
  cells.rules.origins = facts_.origins;
  cells.rules.describe_cell = [this](std::span<const model::element_id> ids) {
    return target_.cube().describe(ids);
  };
  for (const auto& slice : staged_) {
    if (slice) cells.rows.push_back(&slice->rows);
  }
  return cells;
}

}  // namespace tm1flow::jobs
