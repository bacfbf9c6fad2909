#include "emulator/model/dimension.hpp"

#include <algorithm>
#include <map>

#include "emulator/common/refusal.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::model {
namespace {

constexpr std::string_view leaves_name = "Leaves";

auto named(std::string_view name) {
  return [name](const std::shared_ptr<const hierarchy>& h) { return text::same_name(h->name(), name); };
}

void refuse_leaves(std::string_view hierarchy_name, std::string_view dimension_name) {
  if (text::same_name(hierarchy_name, leaves_name) && !text::same_name(dimension_name, leaves_name)) {
    throw bad_request("The hierarchy 'Leaves' is maintained by the server.");
  }
}

}  // namespace

void check_object_name(std::string_view name) {
  if (text::fold(name).empty() || name.find_first_of("\\/:*?\"<>|';,") != std::string_view::npos) {
    throw bad_request(in_quotes(name) + " is not a valid object name.");
  }
}

weighted_leaves leaves_of(const element& top) {
  // Highest level first, so that an element has its weight from every parent before passing it on.
  const auto before = [](const element* a, const element* b) {
    return a->level != b->level ? a->level > b->level : a->slot < b->slot;
  };
  std::map<const element*, double, decltype(before)> pending{{&top, 1.0}};
  weighted_leaves result;
  for (; !pending.empty(); pending.erase(pending.begin())) {
    const auto [next, weight] = *pending.begin();
    for (const element::link& child : next->children) pending[child.to] += weight * child.weight;
    if (!next->is_leaf()) continue;
    result.slots.push_back(next->slot);
    result.weights.push_back(weight);
  }
  return result;
}

hierarchy::hierarchy(std::string dimension, outline source)
    : dimension_name_(std::move(dimension)), source_(std::move(source)) {
  elements_.reserve(source_.elements.size());
  for (const outline::entry& entry : source_.elements) {
    const auto index = static_cast<std::uint32_t>(elements_.size());
    std::string key = text::fold(entry.name);
    if (key.empty()) throw bad_request("An element needs a name.");
    if (!by_name_.emplace(std::move(key), index).second) throw already_exists(entry.name, "Element");
    elements_.push_back({.name = entry.name, .type = entry.type, .index = index});
  }
  link_edges();
  assign_levels();
}

void hierarchy::link_edges() {
  for (outline::edge& edge : source_.edges) {
    element& parent = edit(edge.parent);
    element& child = edit(edge.component);
    if (std::ranges::count(child.parents, &parent, &element::link::to) != 0) {
      throw already_exists(parent.name + "/" + child.name, "Edge");
    }
    // As on a server, an element that gains a component becomes a consolidation.
    parent.type = source_.elements[parent.index].type = element_type::consolidated;
    parent.children.push_back({&child, edge.weight});
    child.parents.push_back({&parent, edge.weight});
    edge.parent = parent.name;
    edge.component = child.name;
  }
}

void hierarchy::assign_levels() {
  std::vector<std::size_t> children_left;
  std::vector<std::uint32_t> ready;
  for (const element& e : elements_) {
    children_left.push_back(e.children.size());
    if (e.children.empty()) ready.push_back(e.index);
  }
  for (std::size_t i = 0; i < ready.size(); ++i) {
    const element& child = elements_[ready[i]];
    for (const element::link& link : child.parents) {
      element& parent = elements_[link.to->index];
      parent.level = std::max(parent.level, child.level + 1);
      if (--children_left[parent.index] == 0) ready.push_back(parent.index);
    }
  }
  if (ready.size() != elements_.size()) {
    throw bad_request("The edges of hierarchy " + in_quotes(name()) + " form a circular reference.");
  }
}

const element* hierarchy::find(std::string_view element_name) const {
  const auto found = by_name_.find(text::fold(element_name));
  return found == by_name_.end() ? nullptr : &elements_[found->second];
}

const element& hierarchy::at(std::string_view element_name) const {
  if (const element* found = find(element_name)) return *found;
  throw not_found(element_name, "Element");
}

element& hierarchy::edit(std::string_view element_name) {
  return elements_[at(element_name).index];
}

const element& hierarchy::default_element() const {
  if (elements_.empty()) throw bad_request("Hierarchy " + in_quotes(name()) + " has no elements.");
  return elements_.front();
}

dimension::dimension(std::string dimension_name) : name_(std::move(dimension_name)) {
  install({name_});
}

const hierarchy* dimension::find(std::string_view hierarchy_name) const {
  const auto found = std::ranges::find_if(hierarchies_, named(hierarchy_name));
  return found == hierarchies_.end() ? nullptr : found->get();
}

const hierarchy& dimension::at(std::string_view hierarchy_name) const {
  if (const hierarchy* found = find(hierarchy_name)) return *found;
  throw not_found(hierarchy_name, "Hierarchy");
}

void dimension::put(outline source) {
  refuse_leaves(source.name, name_);
  install(std::move(source));
  refresh_leaves();
}

void dimension::remove(std::string_view hierarchy_name) {
  refuse_leaves(hierarchy_name, name_);
  at(hierarchy_name);
  if (hierarchies_.size() ==
      (find(leaves_name) != nullptr && !text::same_name(name_, leaves_name) ? 2U : 1U)) {
    throw not_implemented("Deleting a dimension's last hierarchy");
  }
  subsets.erase_if([&](const subset& s) { return text::same_name(s.hierarchy, hierarchy_name); });
  std::erase_if(hierarchies_, named(hierarchy_name));
  refresh_leaves();
}

void dimension::install(outline source) {
  check_object_name(source.name);
  const hierarchy* previous = find(source.name);
  auto built = std::make_shared<hierarchy>(name_, std::move(source));
  const auto slot_for = [&](const element& e) {
    for (const auto& other : hierarchies_) {
      const element* namesake = e.is_leaf() || other.get() == previous ? other->find(e.name) : nullptr;
      if (namesake != nullptr && namesake->type == e.type) return namesake->slot;
    }
    // Slots are never reused, so an element that is deleted and made again starts empty.
    return slot_count_++;
  };
  for (element& e : built->elements_) e.slot = slot_for(e);
  const auto place = std::ranges::find_if(hierarchies_, named(built->name()));
  (place == hierarchies_.end() ? hierarchies_.emplace_back() : *place) = built;
}

void dimension::refresh_leaves() {
  if (text::same_name(name_, leaves_name)) return;
  const bool had_leaves = std::erase_if(hierarchies_, named(leaves_name)) != 0;
  if (hierarchies_.size() == 1 && !had_leaves) return;
  outline leaves{std::string(leaves_name)};
  std::vector<bool> seen(slot_count_);
  for (const auto& h : hierarchies_) {
    for (const element& e : h->elements()) {
      if (e.is_leaf() && !seen[e.slot]) leaves.elements.push_back({e.name, e.type});
      seen[e.slot] = true;
    }
  }
  install(std::move(leaves));
}

}  // namespace tm1flow::emulator::model
