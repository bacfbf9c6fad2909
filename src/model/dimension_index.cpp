#include "model/dimension_index.hpp"

#include <algorithm>

#include <boost/unordered/unordered_flat_set.hpp>

#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::model {

void dimension_index::add_hierarchy(std::string name) {
  hierarchies_.push_back(std::move(name));
}

// Folded names hold no spaces.
std::string dimension_index::prefix_of(std::string_view hierarchy) const {
  return hierarchy.empty() || text::same_name(hierarchy, hierarchies_.front()) ? ""
                                                                               : text::fold(hierarchy) + ' ';
}

element_id dimension_index::look_up(std::string_view name, std::string_view hierarchy) const {
  const std::string prefix = prefix_of(hierarchy);
  auto code = keys_.find(prefix.empty() ? text::fold(name) : prefix + text::fold(name));
  if (code && twins_.contains(ids_[*code])) code = keys_.find(' ' + prefix + text::fold_ascii(name));
  return code ? ids_[*code] : no_element;
}

element_id dimension_index::add_key(std::string_view key, element_id id) {
  const std::uint32_t code = keys_.intern(key);
  return code == ids_.size() ? ids_.emplace_back(id) : ids_[code];
}

void dimension_index::add_element(std::string_view name, element_type type) {
  const bool leaf = type != element_type::consolidated;
  const bool alternate = hierarchies_.size() > 1;
  if (alternate && leaf) {
    const element_id shared = look_up(name);
    if (shared != no_element && is_leaf(shared)) return;
  }
  const element_id id = names_.add(name);
  elements_.push_back({type, static_cast<std::uint32_t>(hierarchies_.size() - 1)});
  leaves_ += std::size_t{leaf};
  const std::string prefix = alternate ? prefix_of(hierarchies_.back()) : "";
  if (const element_id owner = add_key(prefix + text::fold(name), id); owner != id) {
    for (const element_id twin : {owner, id}) {
      twins_.insert(twin);
      add_key(' ' + prefix + text::fold_ascii(name_of(twin)), twin);
    }
  }
  if (alternate && leaf) add_key(text::fold(name), id);
}

void dimension_index::add_edge(std::string_view parent, std::string_view child) {
  const element_id above = find(parent, hierarchies_.back());
  const element_id below = find(child, hierarchies_.back());
  if (above == no_element || below == no_element) return;  // Element security hides it.
  elements_[above].children.push_back(below);
  elements_[below].parents.push_back(above);
}

void dimension_index::add_alias(std::string_view hierarchy, std::string_view element_name,
                                std::string_view alias) {
  const element_id id = find(element_name, hierarchy);
  if (id == no_element || text::fold(alias).empty()) return;
  add_key(prefix_of(hierarchy) + text::fold(alias), id);
  if (is_leaf(id)) add_key(text::fold(alias), id);
}

std::string dimension_index::full_name_of(element_id id) const {
  std::string plain(name_of(id));
  return find(plain) == id ? plain : hierarchy_of(id) + ':' + plain;
}

std::string dimension_index::key_of(element_id id) const {
  // Each hierarchy has consolidations of its own.
  const std::string name = is_in_default_hierarchy(id) ? std::string(name_of(id)) : full_name_of(id);
  return twins_.contains(id) ? text::fold_ascii(name) : text::fold(name);
}

const std::string& dimension_index::leaf_hierarchy() const {
  const auto leaves =
      std::ranges::find_if(hierarchies_, [](const auto& one) { return text::same_name(one, "Leaves"); });
  return leaves != hierarchies_.end() ? *leaves : hierarchies_.front();
}

element_id dimension_index::find(std::string_view name, std::string_view hierarchy) const {
  element_id id = look_up(name, hierarchy);
  if (id == no_element && !hierarchy.empty()) id = look_up(name);
  const std::size_t colon = name.find(':');
  if (id != no_element || colon == std::string_view::npos) return id;
  const std::string_view prefix = name.substr(0, colon);
  const bool known =
      std::ranges::any_of(hierarchies_, [&](const auto& one) { return text::same_name(one, prefix); });
  if (!known) return no_element;
  id = look_up(name.substr(colon + 1), prefix);
  return id != no_element ? id : look_up(name.substr(colon + 1));
}

std::vector<element_id> dimension_index::find_all(std::string_view name) const {
  std::vector<element_id> found;
  for (const std::string& hierarchy : hierarchies_) {
    const element_id id = find(name, hierarchy);
    if (id != no_element && std::ranges::count(found, id) == 0) found.push_back(id);
  }
  return found;
}

std::vector<element_id> dimension_index::reach(std::vector<element_id> found,
                                               std::vector<element_id> element::* next) const {
  boost::unordered_flat_set<element_id> seen;
  std::erase_if(found, [&](element_id id) { return !seen.insert(id).second; });
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const element_id id : elements_[found[i]].*next) {
      if (seen.insert(id).second) found.push_back(id);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::vector<element_id> dimension_index::descendants(std::vector<element_id> roots) const {
  return reach(std::move(roots), &element::children);
}

std::vector<element_id> dimension_index::ancestors(element_id id) const {
  return reach(elements_[id].parents, &element::parents);
}

std::string dimension_index::suggestion_for(std::string_view name) const {
  constexpr std::size_t most_elements = 100'000;
  constexpr std::size_t longest_name = 200;
  if (size() > most_elements || name.size() > longest_name) return {};
  std::vector<std::string> known;
  known.reserve(size());
  for (element_id id = 0; id < size(); ++id) known.emplace_back(name_of(id));
  return text::suggestion(name, known);
}

}  // namespace tm1flow::model
