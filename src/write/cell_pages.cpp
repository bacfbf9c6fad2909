#include "write/cell_pages.hpp"

#include <algorithm>
#include <map>

#include <boost/json/serialize.hpp>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "rest/cell_probe.hpp"
#include "rest/query_reader.hpp"
#include "text/escape.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"
#include "write/area_queries.hpp"

namespace tm1flow::write {
namespace {

constexpr std::size_t page_cells = 4000;
constexpr std::size_t page_text_bytes = 4 << 20;

std::string json_of(const value& content, bool is_text) {
  if (is_text) return boost::json::serialize(boost::json::string_view(content.text));
  // Never as text, which a numeric cell would take for a spreading command.
  return content.is_blank() ? "null" : text::number_text(content.number);
}

class filled_sink final : public rest::cell_sink {
 public:
  filled_sink(const model::cube_model& cube, stage::staged_rows& rows) : cube_(cube), rows_(rows) {}

  bool accept(cell_batch& batch) override {
    if (layout_ != batch.layout && batch.size() > 0) look_up(batch.layout);
    std::vector<element_id> cell(ids_.size());
    for (std::size_t row = 0; row < batch.size(); ++row) {
      for (std::size_t d = 0; d < cell.size(); ++d) cell[d] = ids_[d][batch.codes[d][row]];
      rows_.add(cell, value_at(batch, row));
    }
    batch.clear();
    return true;
  }

 private:
  void look_up(const std::shared_ptr<const cell_layout>& layout) {
    layout_ = layout;
    if (layout->columns.size() != cube_.dimensions.size()) {
      rest::malformed_cellset("it has other dimensions than its cube");
    }
    ids_.assign(cube_.dimensions.size(), {});
    for (std::size_t d = 0; d < ids_.size(); ++d) {
      const column& source = layout->columns[d];
      for (std::size_t code = 0; code < source.elements.size(); ++code) {
        if (ids_[d].emplace_back(cube_.dimensions[d]->find(source.elements[code], source.hierarchy)) !=
            model::no_element) {
          continue;
        }
        bad_data(text::quote(source.elements[code]) + " has been added to " + text::quote(source.dimension) +
                 " while the job ran");
      }
    }
  }

  const model::cube_model& cube_;
  stage::staged_rows& rows_;
  std::shared_ptr<const cell_layout> layout_;
  std::vector<std::vector<element_id>> ids_;
};

}  // namespace

cell_pages::cell_pages(destination& target, const unit& cells, std::span<const std::uint64_t> left_out,
                       std::stop_token stop)
    : target_(target),
      unit_(cells),
      left_out_(left_out),
      stop_(std::move(stop)),
      members_(target.cube.dimensions.size()),
      binds_(members_.size()) {}

void cell_pages::fill() {
  if (!cells_) cells_.emplace(unit_.format, unit_.rows, unit_.rules);
  page_.clear();
  texts_.clear();
  ids_.clear();
  ids_.reserve(page_cells * members_.size());
  for (std::size_t text_bytes = 0;
       page_.size() < page_cells && text_bytes < page_text_bytes && cells_->next();) {
    if (!unit_.needs_writing(target_.cube, *cells_) ||
        std::ranges::binary_search(left_out_, cells_->number())) {
      continue;
    }
    ids_.insert(ids_.end(), cells_->ids().begin(), cells_->ids().end());
    value content = cells_->content();
    if (content.kind == cell_kind::text) content.text = texts_.emplace_back(content.text);
    text_bytes += content.text.size();
    page_.push_back({cells_->number(), std::span(ids_).last(members_.size()), content});
  }
}

awaitable<bool> cell_pages::next() {
  async::throw_if_stopped(stop_);
  co_await async::offload(target_.tm1.workers, [this] { fill(); });
  co_return !page_.empty();
}

const std::string& cell_pages::member_of(std::size_t dimension, element_id id) {
  std::string& member = members_[dimension][id];
  const model::dimension_index& source = *target_.cube.dimensions[dimension];
  if (member.empty()) {
    member = text::mdx_name(source.name()) + '.' + text::mdx_name(source.hierarchy_of(id)) + '.' +
             text::mdx_name(source.name_of(id));
  }
  return member;
}

const std::string& cell_pages::bind_of(std::size_t dimension, element_id id) {
  std::string& bind = binds_[dimension][id];
  const model::dimension_index& source = *target_.cube.dimensions[dimension];
  if (bind.empty()) {
    bind = '"' + rest::hierarchy_path(source.name(), source.hierarchy_of(id)) + "/Elements" +
           text::odata_key(source.name_of(id)) + '"';
  }
  return bind;
}

bool cell_pages::shrinks_limit(const error& failure, std::size_t cells, std::size_t bytes) {
  if (failure.code() != errc::server || failure.http_status() != 413 || cells == 1) return false;
  target_.max_batch_bytes = std::min(target_.max_batch_bytes, bytes / 2);
  return true;
}

awaitable<void> cell_pages::probe() {
  // The tuples of one set must be of the same hierarchies.
  std::map<std::vector<const std::string*>, std::vector<cell*>> alike;
  co_await async::offload(target_.tm1.workers, [&] {
    std::vector<const std::string*> hierarchies(members_.size());
    for (cell& one : page_) {
      for (std::size_t d = 0; d < one.ids.size(); ++d) {
        hierarchies[d] = &target_.cube.dimensions[d]->hierarchy_of(one.ids[d]);
      }
      alike[hierarchies].push_back(&one);
    }
  });
  for (const auto& entry : alike) {
    for (std::span<cell* const> rest = entry.second; !rest.empty();) {
      const std::size_t done = co_await probe_some(rest);
      rest = rest.subspan(done);
    }
  }
}

std::string cell_pages::query_for(std::span<cell* const>& cells, std::size_t limit) {
  constexpr std::size_t wrapping = 16;
  const std::string end = "} ON 0 FROM " + text::mdx_name(target_.cube.name);
  std::string mdx = "SELECT {";
  std::size_t count = 0;
  for (std::string tuple; count < cells.size(); ++count) {
    tuple = count == 0 ? "(" : ",(";
    for (std::size_t d = 0; d < members_.size(); ++d) {
      tuple.append(d == 0 ? "" : ",").append(member_of(d, cells[count]->ids[d]));
    }
    if (count > 0 && mdx.size() + tuple.size() + end.size() + wrapping > limit) break;
    mdx.append(tuple) += ')';
  }
  cells = cells.first(count);
  return mdx + end;
}

awaitable<std::size_t> cell_pages::probe_some(std::span<cell* const> cells) {
  const std::size_t limit = target_.max_batch_bytes;
  std::string mdx;
  co_await async::offload(target_.tm1.workers, [&] { mdx = query_for(cells, limit); });
  const std::size_t count = cells.size();
  rest::raw_cells found;
  try {
    co_await rest::probe_cells(target_.tm1, mdx, target_.sandbox, found, stop_);
  } catch (const error& failure) {
    if (shrinks_limit(failure, count, mdx.size())) co_return 0;
    throw;
  }
  if (found.cells.size() != count) {
    bad_data("an element of " + text::quote(target_.cube.name) + " has been deleted while the job ran");
  }
  for (std::size_t i = 0; i < count; ++i) {
    const rest::raw_cells::cell& answer = found.cells[i];
    if (answer.ordinal != i) rest::malformed_cellset("its cells are out of order");
    cells[i]->is_read_only = answer.is_read_only || answer.failed;
    cells[i]->stored = answer.value.kind == cell_kind::text
                           ? value::of(texts_.emplace_back(found.texts[answer.value.text]))
                           : value::of(answer.value.number);
  }
  co_return count;
}

awaitable<std::size_t> cell_pages::update(std::span<const cell> cells) {
  const std::size_t limit = target_.max_batch_bytes;
  std::string body = R"({"Updates":[)";
  co_await async::offload(target_.tm1.workers, [&] {
    std::string entry;
    for (last_sent_ = 0; last_sent_ < cells.size(); ++last_sent_) {
      const cell& one = cells[last_sent_];
      entry.assign(last_sent_ == 0 ? "" : ",").append(R"({"Tuple@odata.bind":[)");
      for (std::size_t d = 0; d < binds_.size(); ++d) {
        entry.append(d == 0 ? "" : ",").append(bind_of(d, one.ids[d]));
      }
      entry.append(R"(],"Value":)").append(json_of(one.staged, target_.cube.holds_text(one.ids.back()))) +=
          '}';
      if (last_sent_ > 0 && body.size() + entry.size() + 2 > limit) break;
      body += entry;
    }
    body += "]}";
  });
  last_bytes_ = body.size();
  const std::string path = "Cubes" + text::odata_key(target_.cube.name) + "/tm1.UpdateCells";
  rest_request request =
      rest::repeatable_request("POST", rest::in_sandbox(path, target_.sandbox), std::move(body));
  request.long_running = true;
  co_await rest::send(target_.tm1, std::move(request), stop_);
  co_return last_sent_;
}

awaitable<void> stale_cells::find(const unit& cells, std::stop_token stop) {
  found_.mode = write_mode::erase;
  if (cells.clears.empty()) co_return;
  query_options options;
  options.skip_zeros = options.skip_rule_derived_cells = true;
  options.check_names = false;
  options.sandbox_name = target_.sandbox;
  options.spill_directory = target_.spill_directory;
  rest::query_context context(target_.tm1, options);

  std::vector<area_query> queries;
  co_await async::offload(target_.tm1.workers, [&] { queries = queries_for(target_.cube, cells.clears); });
  // A cell that a second attempt brings again counts once.
  stage::staged_rows filled(format_, target_.space);
  filled_sink sink(target_.cube, filled);
  for (const area_query& query : queries) {
    co_await rest::read_repeatably(context, query.mdx, [&]() -> rest::cell_sink& { return sink; }, stop);
  }
  unit all(format_);
  all.rows.push_back(&filled);
  co_await async::offload(target_.tm1.workers, [&] {
    filled.seal();
    stage_difference(all, cells, rows_);
  });
  rows_.label = "the clear";
  found_.rows.push_back(&rows_);
}

}  // namespace tm1flow::write
