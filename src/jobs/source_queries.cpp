#include "jobs/source_queries.hpp"

#include <algorithm>
#include <set>

#include "base/failure.hpp"
#include "text/escape.hpp"
#include "text/mdx_reach.hpp"
#include "text/mdx_tokens.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"
#include "transform/mapping_rules.hpp"

namespace tm1flow::jobs {
namespace {

/// It starts each stand-in for an element, and no real name.
constexpr char stand_in_mark = '\1';

void check_query(const std::string& mdx) {
  if (text::outline_mdx(mdx).cube.empty()) {
    refuse("expected SELECT ... FROM [cube]" + text::no_break_space_hint(mdx));
  }
}

text::text_template checked_template(const std::string& mdx, const std::vector<std::string>& dimensions) {
  auto parsed = text::text_template::mdx(mdx, dimensions);
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    if (!parsed.uses(i)) {
      refuse("it does not use ${" + dimensions[i] + "}, so slices would repeat each other");
    }
  }
  check_query(parsed.fill(dimensions));
  return parsed;
}

void check_clear_source(const transfer_options& job, const source_options& source) {
  if (!source.clear_source && !source.source_clear_set_mdx_list.empty()) {
    refuse("source_clear_set_mdx_list: needs clear_source: true");
  }
  if (source.clear_source && (transform::has_step(job, mapping_method::pivot) ||
                              transform::has_step(job, mapping_method::unpivot))) {
    refuse("clear_source: a pivot or unpivot step loses track of which cells were delivered");
  }
}

}  // namespace

source_queries::source_queries(const transfer_options& job, const source_options& source)
    : job_(job), source_(source), placeholders_(slicing_dimensions(job)) {
  const bool is_template = !source.data_mdx_template.empty();
  if (int{is_template} + int{!source.data_mdx.empty()} + int{!source.data_mdx_list.empty()} != 1) {
    refuse("data_mdx_template: set either it or data_mdx or data_mdx_list");
  }
  const std::string key = is_template               ? "data_mdx_template"
                          : source.data_mdx.empty() ? "data_mdx_list"
                                                    : "data_mdx";
  if (!is_template && !placeholders_.empty()) {
    refuse(key + ": has no placeholders; a sliced job needs data_mdx_template");
  }
  checking(key, [&] {
    std::ranges::for_each(source.data_mdx_list, check_query);
    if (!source.data_mdx_list.empty()) return placeholders_.assign(1, "Query");
    mdx_ = checked_template(is_template ? source.data_mdx_template : text::doubled(source.data_mdx, '$'),
                            placeholders_);
  });
  transform::validate(job);
  check_clear_source(job, source);
}

awaitable<std::vector<slice_report>> source_queries::plan_slices(rest::query_context& context,
                                                                 std::vector<std::string>& warnings,
                                                                 std::stop_token stop) const {
  if (mdx_) co_return co_await jobs::plan_slices(context, job_, warnings, stop);
  std::vector<slice_report> slices(source_.data_mdx_list.size());
  for (std::size_t i = 0; i < slices.size(); ++i) {
    slices[i].parameters.emplace_back(placeholders_.front(), std::to_string(i + 1));
  }
  co_return slices;
}

std::string source_queries::mdx_for(const slice_report& slice) const {
  return mdx_ ? mdx_->fill(elements_of(slice))
              : source_.data_mdx_list.at(text::parse_count(slice.parameters.front().second) - 1);
}

std::vector<std::string> source_queries::stand_ins() const {
  std::vector<std::string> names;
  names.reserve(placeholders_.size());
  for (std::size_t i = 0; i < placeholders_.size(); ++i) names.push_back(stand_in_mark + std::to_string(i));
  return names;
}

std::vector<std::string> source_queries::samples() const {
  return mdx_ ? std::vector{mdx_->fill(stand_ins())} : source_.data_mdx_list;
}

std::optional<std::string> source_queries::column_confined_by(std::size_t parameter) const {
  if (!mdx_) return std::nullopt;
  return text::column_confined_to(samples().front(), placeholders_[parameter], stand_ins()[parameter]);
}

bool source_queries::has_varying_with_clause() const {
  std::set<std::string> clauses;
  for (const std::string& mdx : samples()) {
    const text::mdx_tokens tokens(mdx);
    const auto select =
        std::ranges::find_if(tokens, [](const text::mdx_token& token) { return token.is("select"); });
    if (tokens[0].is("with") && select != tokens.end()) {
      clauses.emplace(tokens[0].text.data(), select->text.data());
    }
  }
  return clauses.size() > 1 ||
         (!clauses.empty() && clauses.begin()->find(stand_in_mark) != std::string::npos);
}

std::vector<std::string> source_queries::cubes_of(std::span<const slice_report> slices) const {
  std::vector<std::string> cubes;
  std::set<std::string> seen;
  const auto add = [&](const std::string& mdx) {
    std::string cube = text::outline_mdx(mdx).cube;
    const bool varies = cube.find(stand_in_mark) != std::string::npos;
    if (!varies && seen.insert(text::fold(cube)).second) cubes.push_back(std::move(cube));
  };
  std::ranges::for_each(samples(), add);
  if (cubes.empty()) {
    for (const slice_report& slice : slices) add(mdx_for(slice));
  }
  return cubes;
}

}  // namespace tm1flow::jobs
