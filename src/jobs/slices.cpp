#include "jobs/slices.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <stop_token>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {
namespace {

constexpr std::size_t max_slices = 1'000'000;

std::string set_label(std::size_t index) {
  return "param_set_mdx_list, set " + std::to_string(index + 1);
}

std::vector<rest::set_member> distinct_members(const std::vector<std::vector<rest::set_member>>& tuples) {
  std::vector<rest::set_member> members;
  std::set<std::string_view> seen;
  for (const auto& tuple : tuples) {
    if (tuple.size() != 1) refuse("it holds tuples; give each dimension a set of its own");
    if (seen.insert(tuple.front().name).second) members.push_back(tuple.front());
  }
  return members;
}

std::vector<slice_report> cross_product(const std::vector<std::string>& dimensions,
                                        const std::vector<std::vector<rest::set_member>>& members) {
  std::size_t count = 1;
  for (const auto& set : members) count = std::min(count * set.size(), max_slices + 1);
  if (count > max_slices) refuse("param_set_mdx_list: the sets give more than 1,000,000 slices");

  std::vector<slice_report> slices(count);
  for (std::size_t index = 0; index < count; ++index) {
    auto& parameters = slices[index].parameters;
    parameters.resize(members.size());
    std::size_t rest = index;
    for (std::size_t set = members.size(); set-- > 0; rest /= members[set].size()) {
      parameters[set] = {dimensions[set], members[set][rest % members[set].size()].name};
    }
  }
  return slices;
}

awaitable<std::vector<rest::set_member>> evaluate(rest::query_context& context, const std::string& set,
                                                  bool checks_names, std::stop_token stop) {
  // First, since it has more to say of a wrong name than the server has.
  if (checks_names) co_await context.names().check(rest::name_checker::absent_from(cell_layout(), set), stop);
  const auto tuples = co_await rest::evaluate_set(context.tm1(), set, stop);
  std::vector<rest::set_member> members;
  co_await async::offload(context.tm1().workers, [&] { members = distinct_members(tuples); });
  co_return members;
}

std::string leaves_hint(const rest::set_member& total) {
  return "it gives only the consolidation " + text::quote(total.name) +
         ". For a slice for each of its leaves, write {TM1FilterByLevel(Descendants(" +
         text::mdx_name(total.dimension) + '.' + text::mdx_name(total.hierarchy) + '.' +
         text::mdx_name(total.name) + "), 0)}";
}

}  // namespace

std::vector<std::string> slicing_dimensions(const slicing_options& options) {
  if (options.max_workers == 0) refuse("max_workers: must be at least 1");
  if (options.slice_timeout.count() < 0 || options.slice_timeout > std::chrono::years(1)) {
    refuse("slice_timeout: must be from zero to a year");
  }
  std::vector<std::string> dimensions;
  for (const std::string& set : options.param_set_mdx_list) {
    const std::string label = set_label(dimensions.size());
    const std::string dimension = text::first_dimension(set);
    if (dimension.empty()) refuse(label + ": it names no [dimension]");
    if (std::ranges::any_of(dimensions,
                            [&](const auto& other) { return text::same_name(other, dimension); })) {
      refuse(label + ": there is already a set on " + text::quote(dimension));
    }
    dimensions.push_back(dimension);
  }
  return dimensions;
}

awaitable<std::vector<rest::set_member>> evaluate_members(rest::query_context& context, std::string set,
                                                          bool checks_names, std::string label,
                                                          std::stop_token stop) {
  try {
    co_return co_await evaluate(context, set, checks_names, stop);
  } catch (const error& failure) {
    const errc code = failure.code();
    if (code != errc::server && code != errc::unknown_name && code != errc::invalid_argument) throw;
    throw with_place(label + ": ", failure);
  }
}

awaitable<std::vector<slice_report>> plan_slices(rest::query_context& context, const slicing_options& options,
                                                 std::vector<std::string>& warnings, std::stop_token stop) {
  std::vector<std::vector<rest::set_member>> members;
  for (const std::string& set : options.param_set_mdx_list) {
    const std::string label = set_label(members.size());
    auto found = co_await evaluate_members(context, set, context.options().check_names, label, stop);
    if (found.empty()) warnings.push_back(label + ": it is empty, so there are no slices");
    if (found.size() == 1 && found.front().is_consolidated) {
      warnings.push_back(label + ": " + leaves_hint(found.front()));
    }
    members.push_back(std::move(found));
  }

  std::vector<slice_report> slices;
  co_await async::offload(context.tm1().workers,
                          [&] { slices = cross_product(slicing_dimensions(options), members); });
  co_return slices;
}

std::vector<std::string> elements_of(const slice_report& slice) {
  std::vector<std::string> elements;
  elements.reserve(slice.parameters.size());
  for (const auto& parameter : slice.parameters) elements.push_back(parameter.second);
  return elements;
}

std::string name_of(const slice_report& slice) {
  return slice.parameters.empty() ? "the query" : "the slice (" + text::quote_all(elements_of(slice)) + ')';
}

}  // namespace tm1flow::jobs
