#include "write/area_queries.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "text/escape.hpp"

namespace tm1flow::write {
namespace {

constexpr std::size_t longest_query = 56'000;
constexpr std::size_t most_queries = 10'000;

/// A set, and its first member if it lists them.
using set_piece = std::pair<std::string, std::optional<model::element_id>>;

std::vector<set_piece> pieces_of(const model::dimension_index& dimension, const model::element_set* listed,
                                 std::size_t longest) {
  const std::string hierarchy =
      text::mdx_name(dimension.name()) + '.' + text::mdx_name(dimension.leaf_hierarchy());
  if (listed == nullptr || listed->size() == dimension.leaf_count()) {
    return {{"{TM1FilterByLevel({TM1SubsetAll(" + hierarchy + ")},0)}", std::nullopt}};
  }
  std::vector<set_piece> pieces;
  for (const model::element_id id : *listed) {
    const std::string member = hierarchy + '.' + text::mdx_name(dimension.name_of(id));
    if (pieces.empty() || pieces.back().first.size() + member.size() > longest) pieces.emplace_back("{", id);
    std::string& set = pieces.back().first;
    if (set.size() > 1) set.back() = ',';
    set += member + '}';
  }
  return pieces;
}

void add_queries(const model::cube_model& cube, const model::area& area, std::vector<area_query>& queries) {
  constexpr std::size_t short_set = 20;
  const auto long_sets =
      std::ranges::count_if(area.sets, [](const auto& set) { return set && set->size() > short_set; });
  const std::size_t longest = longest_query / (static_cast<std::size_t>(long_sets) + 1);

  // What a control cube shows is not all stored, and NON EMPTY could miss it.
  std::vector<area_query> begun{{cube.is_control() ? "SELECT " : "SELECT NON EMPTY ", {}}};
  for (std::size_t d = 0; d < area.sets.size(); ++d) {
    const std::vector<set_piece> pieces = pieces_of(*cube.dimensions[d], area.sets[d].get(), longest);
    if (queries.size() + begun.size() * pieces.size() > most_queries) {
      bad_data("the clear would take more than 10,000 views; use smaller sets or more slices");
    }
    std::vector<area_query> longer;
    for (const area_query& start : begun) {
      for (const set_piece& one : pieces) {
        area_query& query = longer.emplace_back(start);
        query.mdx += (d == 0 ? "" : "*") + one.first;
        if (one.second) query.witnesses.push_back({cube.dimensions[d].get(), *one.second});
      }
    }
    begun = std::move(longer);
  }
  for (area_query& query : begun) {
    query.mdx += " ON 0 FROM " + text::mdx_name(cube.name);
    queries.push_back(std::move(query));
  }
}

}  // namespace

std::vector<area_query> queries_for(const model::cube_model& cube, const std::vector<model::area>& areas) {
  std::vector<area_query> queries;
  for (const model::area& area : areas) add_queries(cube, area, queries);
  return queries;
}

}  // namespace tm1flow::write
