#include "jobs/clear_sets.hpp"

#include <algorithm>
#include <map>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "text/escape.hpp"
#include "text/mdx_tokens.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {
namespace {

constexpr std::size_t sets_at_once = 8;

struct evaluated_set {
  std::string label;
  std::size_t position = 0;
  std::shared_ptr<const model::element_set> leaves = {};
};

/// The members of a set that only lists elements which the cube has. Thousands of slices then cost no
/// requests.
std::optional<std::vector<rest::set_member>> listed_members(const model::cube_model& cube,
                                                            const std::string& set) {
  const text::mdx_tokens tokens(set);
  std::vector<rest::set_member> members;
  std::size_t next = 0;
  do {
    std::vector<std::string> path;
    if (!tokens[next].is(next == 0 ? "{" : ",")) return std::nullopt;
    do {
      if (tokens[++next].kind != text::mdx_token::type::name) return std::nullopt;
      path.push_back(tokens[next].name());
    } while (tokens[++next].is("."));
    const auto position = cube.position_of(path.front());
    if (!position || path.size() < 2 || path.size() > 3) return std::nullopt;
    const model::dimension_index& dimension = *cube.dimensions[*position];
    const auto is_hierarchy = [&](const std::string& one) { return text::same_name(one, path.back()); };
    const model::element_id id = dimension.find(path.back());
    if (id == model::no_element || !dimension.is_in_default_hierarchy(id) ||
        std::ranges::any_of(dimension.hierarchies(), is_hierarchy) ||
        !text::same_name(path[path.size() - 2], dimension.hierarchies().front())) {
      return std::nullopt;
    }
    members.push_back({path.back(), dimension.name()});
  } while (!tokens[next].is("}"));
  return next + 1 == tokens.size() ? std::optional(members) : std::nullopt;
}

bool subtracts(const text::mdx_tokens& set) {
  return std::ranges::any_of(set, [](const text::mdx_token& token) { return token.is_any({"except", "-"}); });
}

bool is_plain_list(const std::string& set) {
  return std::ranges::all_of(text::mdx_tokens(set), [](const text::mdx_token& token) {
    return token.kind == text::mdx_token::type::name || token.is_any({"{", "}", ",", "."});
  });
}

// A server may drop a misspelt member without a word, and what should have been spared is then cleared.
void check_spelling(const text::mdx_tokens& set) {
  if (!subtracts(set)) return;
  for (std::size_t i = 0; i < set.size(); ++i) {
    const bool is_bare =
        set[i].kind == text::mdx_token::type::word && set[i + 1].is(".") && !set[i - 1].is(".");
    const bool is_alone =
        set[i].kind == text::mdx_token::type::name && set[i - 1].is_any({"{", ","}) && !set[i + 1].is(".");
    if (is_bare || is_alone || set[i].is_any({"strtomember", "strtoset"})) {
      refuse(
          "in a set that leaves members out, write each as [dimension].[element], so that it can be checked");
    }
  }
}

/// A set that was worked out may hold a consolidation only because nothing removed it, as in `Except(all, {a
/// leaf})`.
void check_consolidations(const model::dimension_index& dimension, const model::element_set& members,
                          bool set_subtracts) {
  const auto leaves_in = [&](const model::element_set& ids) {
    return std::ranges::count_if(ids, [&](model::element_id id) { return dimension.is_leaf(id); });
  };
  for (const model::element_id total : members) {
    if (dimension.is_leaf(total)) continue;
    const model::element_set all = dimension.descendants({total});
    model::element_set listed = all;
    std::erase_if(listed, [&](model::element_id id) {
      return id == total || !std::ranges::binary_search(members, id);
    });
    if ((listed.empty() && !set_subtracts) || leaves_in(dimension.descendants(listed)) == leaves_in(all)) {
      continue;
    }
    refuse("it leaves out some leaves of " + text::quote(dimension.name_of(total)) +
           ", but holds that consolidation, which would clear them. Give only leaves, as with "
           "TM1FilterByLevel(..., 0)");
  }
}

void expand(const model::cube_model& cube, const std::string& set,
            const std::vector<rest::set_member>& members, bool is_list, evaluated_set& result) {
  const std::string shown = text::quote(set.substr(0, 200));
  if (members.empty()) refuse(shown + " is empty");
  result.position = cube.require(members.front().dimension);
  const model::dimension_index& dimension = *cube.dimensions[result.position];
  std::vector<model::element_id> roots;
  for (const rest::set_member& member : members) {
    if (!text::same_name(member.dimension, dimension.name())) {
      refuse(shown + " has members of two dimensions; give each a set of its own");
    }
    if (roots.emplace_back(dimension.find(member.name, member.hierarchy)) == model::no_element) {
      refuse(text::quote(dimension.name()) + " has no element " + text::quote(member.name));
    }
  }
  std::ranges::sort(roots);
  if (!is_list) check_consolidations(dimension, roots, subtracts(text::mdx_tokens(set)));
  model::element_set leaves = dimension.descendants(std::move(roots));
  std::erase_if(leaves, [&](model::element_id id) { return !dimension.is_leaf(id); });
  if (leaves.empty()) refuse(shown + " has no leaves");
  result.leaves = std::make_shared<const model::element_set>(std::move(leaves));
}

awaitable<void> evaluate(rest::query_context& context, const model::cube_model& cube, const std::string& set,
                         evaluated_set& result, std::stop_token stop) {
  const auto members = co_await evaluate_members(context, set, true, result.label, stop);
  co_await async::offload(context.tm1().workers, [&] {
    checking(result.label, [&] { expand(cube, set, members, is_plain_list(set), result); });
  });
}

}  // namespace

clear_sets::clear_sets(std::string key, const std::vector<std::string>& sets,
                       const std::vector<std::string>* placeholders)
    : key_(std::move(key)) {
  for (const std::string& set : sets) {
    checking(label_of(sets_.size()), [&] {
      if (text::first_dimension(set).empty()) refuse("it names no [dimension]");
      sets_.push_back(placeholders != nullptr ? text::text_template::mdx(set, *placeholders)
                                              : text::text_template::mdx(text::doubled(set, '$'), {}));
    });
  }
}

std::string clear_sets::label_of(std::size_t set) const {
  return key_ + ", set " + std::to_string(set + 1);
}

awaitable<std::vector<model::area>> clear_sets::areas_for(rest::query_context& context,
                                                          const model::cube_model& cube,
                                                          std::span<const slice_report> slices,
                                                          std::stop_token stop) const {
  std::vector<model::area> areas;
  if (empty()) co_return areas;
  using set_table = std::map<std::string, evaluated_set>;
  set_table distinct;
  std::vector<const evaluated_set*> by_slice;
  std::vector<set_table::iterator> for_server;
  const auto add = [&](std::size_t number, std::string set) {
    const auto entry = distinct.try_emplace(std::move(set), evaluated_set{label_of(number)});
    const std::string& mdx = entry.first->first;
    evaluated_set& result = entry.first->second;
    by_slice.push_back(&result);
    if (!entry.second) return;
    checking(result.label, [&] {
      cube.require(text::first_dimension(mdx));
      if (const auto members = listed_members(cube, mdx)) return expand(cube, mdx, *members, true, result);
      check_spelling(text::mdx_tokens(mdx));
      for_server.push_back(entry.first);
    });
  };
  co_await async::offload(context.tm1().workers, [&] {
    for (const slice_report& slice : slices) {
      for (std::size_t number = 0; number < sets_.size(); ++number) {
        add(number, sets_[number].fill(elements_of(slice)));
      }
    }
  });
  co_await async::for_each_index(for_server.size(), sets_at_once, [&](std::size_t i) {
    return evaluate(context, cube, for_server[i]->first, for_server[i]->second, stop);
  });

  for (std::size_t i = 0; i < by_slice.size(); ++i) {
    if (i % sets_.size() == 0) areas.emplace_back().sets.resize(cube.dimensions.size());
    auto& leaves = areas.back().sets[by_slice[i]->position];
    if (leaves) {
      refuse(label_of(i % sets_.size()) + ": there is already a set on " +
             text::quote(cube.dimensions[by_slice[i]->position]->name()));
    }
    leaves = by_slice[i]->leaves;
  }
  co_return areas;
}

awaitable<std::optional<model::area>> clear_sets::area(rest::query_context& context,
                                                       const model::cube_model& cube,
                                                       std::stop_token stop) const {
  const slice_report whole_job;
  const auto areas = co_await areas_for(context, cube, std::span(&whole_job, 1), stop);
  if (areas.empty()) co_return std::nullopt;
  co_return areas.front();
}

clear_area describe(const model::cube_model& cube, const model::area& area) {
  constexpr std::size_t most_shown = 20;
  clear_area shown;
  for (std::size_t d = 0; d < area.sets.size(); ++d) {
    if (!area.sets[d]) continue;
    clear_area::part& part =
        shown.parts.emplace_back(clear_area::part{cube.dimensions[d]->name(), area.sets[d]->size(), {}});
    for (std::size_t i = 0; i < std::min(part.leaves, most_shown); ++i) {
      part.elements.emplace_back(cube.dimensions[d]->name_of((*area.sets[d])[i]));
    }
  }
  return shown;
}

}  // namespace tm1flow::jobs
