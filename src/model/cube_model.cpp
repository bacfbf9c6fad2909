#include "model/cube_model.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::model {

std::optional<std::size_t> cube_model::position_of(std::string_view dimension) const {
  for (std::size_t position = 0; position < dimensions.size(); ++position) {
    if (text::same_name(dimensions[position]->name(), dimension)) return position;
  }
  return std::nullopt;
}

std::size_t cube_model::require(std::string_view dimension) const {
  if (const auto position = position_of(dimension)) return *position;
  refuse("the cube " + text::quote(name) + " has no dimension " + text::quote(dimension) +
         text::suggestion(dimension, dimension_names()));
}

std::vector<std::string> cube_model::dimension_names() const {
  std::vector<std::string> names;
  names.reserve(dimensions.size());
  for (const dimension_ptr& dimension : dimensions) names.push_back(dimension->name());
  return names;
}

std::vector<std::string> cube_model::names_of(std::span<const element_id> cell) const {
  std::vector<std::string> names;
  names.reserve(cell.size());
  for (std::size_t d = 0; d < cell.size(); ++d) names.push_back(dimensions[d]->full_name_of(cell[d]));
  return names;
}

std::string cube_model::describe(std::span<const element_id> cell) const {
  return '(' + text::quote_all(names_of(cell)) + ')';
}

bool area::contains(const cube_model& cube, std::span<const element_id> cell) const {
  for (std::size_t d = 0; d < sets.size(); ++d) {
    if (sets[d] ? !std::ranges::binary_search(*sets[d], cell[d]) : !cube.dimensions[d]->is_leaf(cell[d])) {
      return false;
    }
  }
  return true;
}

namespace {

using set_ptr = std::shared_ptr<const element_set>;

struct by_content {
  bool operator()(const set_ptr& a, const set_ptr& b) const { return a != b && (a && b ? *a < *b : !a); }
  bool operator()(const std::vector<set_ptr>& a, const std::vector<set_ptr>& b) const {
    return std::ranges::lexicographical_compare(a, b, *this);
  }
};

set_ptr union_of(const std::set<set_ptr, by_content>& sets) {
  if (sets.size() == 1 || !*sets.begin()) return *sets.begin();
  element_set all;
  for (const set_ptr& one : sets) all.insert(all.end(), one->begin(), one->end());
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return std::make_shared<const element_set>(std::move(all));
}

}  // namespace

std::vector<area> united(std::vector<area> areas) {
  for (std::size_t d = 0; areas.size() > 1 && d < areas.front().sets.size(); ++d) {
    std::map<std::vector<set_ptr>, std::set<set_ptr, by_content>, by_content> alike;
    for (area& one : areas) {
      set_ptr own = std::exchange(one.sets[d], nullptr);
      alike[one.sets].insert(std::move(own));
    }
    areas.clear();
    for (const auto& entry : alike) areas.emplace_back(area{entry.first}).sets[d] = union_of(entry.second);
  }
  return areas;
}

}  // namespace tm1flow::model
