#include "jobs/source_clearing.hpp"

#include <algorithm>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"
#include "write/writers.hpp"

namespace tm1flow::jobs {
namespace {

using transform::code;

/// Stages the source cell and source value of each row that passes.
class watching_step final : public transform::step {
 public:
  watching_step(const model::cube_model& cube, const std::optional<model::area>& area,
                stage::staged_rows& cells)
      : cube_(cube), area_(area), cells_(cells), ids_(cube.dimensions.size()) {
    batch_.ids.resize(ids_.size());
  }

  void open(transform::schema columns) override {
    // One for each dimension, in order, then the value.
    sources_ = columns.sources;
    if (sources_.size() != ids_.size() + 1) {
      bad_data("clear_source: the query has two hierarchies of a dimension, or several sandboxes");
    }
    next->open(std::move(columns));
  }

  void accept(transform::frame& rows) override {
    for (std::size_t d = 0; d < ids_.size(); ++d) {
      batch_.ids[d].resize(rows.size());
      ids_[d].spread(rows, *sources_[d].data, batch_.ids[d],
                     [&](std::string_view name) { return id_to_clear(d, name); });
    }
    batch_.values.resize(rows.size());
    std::vector<code> kept;
    for (code row = 0; row < rows.size(); ++row) {
      batch_.values[row] = rows.value_of(*sources_.back().data, row);
      const auto is_left = [&](const auto& ids) { return ids[row] == model::no_element; };
      if (!batch_.values[row].is_blank() && std::ranges::none_of(batch_.ids, is_left)) kept.push_back(row);
    }
    cells_.add(batch_, kept);
    next->accept(rows);
  }

  void close() override {
    cells_.seal();
    next->close();
  }

 private:
  model::element_id id_to_clear(std::size_t d, std::string_view name) const {
    const model::element_id id = cube_.dimensions[d]->find(name, text::hierarchy_of_column(sources_[d].name));
    return area_ && area_->sets[d] && !std::ranges::binary_search(*area_->sets[d], id) ? model::no_element
                                                                                       : id;
  }

  const model::cube_model& cube_;
  const std::optional<model::area>& area_;
  stage::staged_rows& cells_;
  std::vector<transform::column> sources_;
  std::vector<transform::per_name<model::element_id>> ids_;
  stage::row_batch batch_;
};

}  // namespace

source_clearing::source_clearing(rest::query_context& context, const transfer_options& job,
                                 const source_options& source, stage::spool_space& space)
    : context_(context),
      job_(job),
      space_(space),
      sets_("source_clear_set_mdx_list", source.source_clear_set_mdx_list) {}

awaitable<void> source_clearing::prepare(std::vector<std::string> cubes, std::size_t slices,
                                         std::stop_token stop) {
  if (cubes.size() != 1) refuse("clear_source: the job must read exactly one cube");
  cube_ = co_await context_.model().cube(cubes.front(), stop);
  area_ = co_await sets_.area(context_, cube_, stop);
  const write::destination opened = co_await open_destination(context_, job_, cube_, space_, stop);
  destination_.emplace(opened);
  format_ = stage::row_format::of(cube_);
  delivered_.resize(slices);
}

transform::step_ptr source_clearing::watch(std::size_t slice) {
  delivered_[slice] = std::make_unique<stage::staged_rows>(*format_, space_, job_.max_workers);
  return std::make_unique<watching_step>(cube_, area_, *delivered_[slice]);
}

awaitable<void> source_clearing::run(report& done, std::vector<bool> delivered, bool reruns_safely,
                                     const write::unit* written, std::stop_token stop) {
  write::unit cells(*format_);
  for (std::size_t slice = 0; slice < delivered_.size(); ++slice) {
    if (delivered[slice]) cells.rows.push_back(delivered_[slice].get());
  }
  if (const std::size_t left = delivered_.size() - cells.rows.size(); left > 0) {
    const std::string cause = text::counted(left, "slice") + " did not deliver every cell";
    done.warnings.push_back(reruns_safely ? "clear_source: " + cause + ", and kept all of them in the source"
                                          : "clear_source: " + cause +
                                                ", so the whole source is kept. A second run would otherwise "
                                                "replace delivered cells by nothing");
    if (!reruns_safely || cells.rows.empty()) co_return;
  }
  try {
    co_await erase(cells, written, done, stop);
  } catch (const std::exception&) {
    // Never as bad usage, which would say that nothing has changed.
    const error failure = current_error();
    done.error = error(failure.code() == errc::outcome_unknown ? errc::outcome_unknown : errc::partly_written,
                       std::string("the cells were delivered, but clear_source failed: ") + failure.what(),
                       failure.http_status(), std::string(failure.server_text()))
                     .after_sending();
  }
}

awaitable<void> source_clearing::erase(write::unit& cells, const write::unit* written, report& done,
                                       std::stop_token stop) {
  stage::staged_rows not_written(*format_, space_);
  if (written != nullptr) {
    co_await async::offload(context_.tm1().workers,
                            [&] { write::stage_difference(cells, *written, not_written); });
    cells.rows.assign(1, &not_written);
  }
  cells.mode = write::write_mode::erase;
  cells.skips_refused = true;
  const write::outcome result = co_await write::commit(*destination_, cells, false, nullptr, stop);
  for (const stage::source_figures& figures : result.figures) done.source_cells_cleared += figures.kept.cells;
  done.source_cells_cleared -= result.refused.size();
  if (result.refused.empty()) co_return;
  done.warnings.push_back("clear_source: left " + text::counted(result.refused.size(), "delivered cell") +
                          " that cannot be written, such as totals, or that changed after being read");
}

}  // namespace tm1flow::jobs
