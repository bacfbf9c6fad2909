#include "transform/name_catalog.hpp"

#include "text/names.hpp"

namespace tm1flow::transform {

std::string name_matcher::key_of(std::string_view name) const {
  for (const model::dimension_index* dimension : {source_, target_}) {
    const model::element_id id = dimension != nullptr ? dimension->find(name, hierarchy_) : model::no_element;
    if (id != model::no_element) return dimension->key_of(id);
  }
  return text::fold(name);
}

bool name_matcher::is_unknown(std::string_view name) const {
  const bool in_target = target_ != nullptr && target_->find(name, hierarchy_) != model::no_element;
  return source_ != nullptr && source_id_of(name) == model::no_element && !in_target;
}

model::element_id name_matcher::source_id_of(std::string_view name) const {
  return source_ != nullptr ? source_->find(name, hierarchy_) : model::no_element;
}

void name_catalog::add_source(const model::dimension_ptr& dimension) {
  dimensions_[text::fold(dimension->name())].first = dimension;
}

void name_catalog::add_target(const model::dimension_ptr& dimension) {
  dimensions_[text::fold(dimension->name())].second = dimension;
}

name_matcher name_catalog::matcher_for(std::string_view column) const {
  const auto found = dimensions_.find(text::fold(text::dimension_of_column(column)));
  if (found == dimensions_.end()) return {nullptr, nullptr, {}};
  return {found->second.first.get(), found->second.second.get(), text::hierarchy_of_column(column)};
}

model::dimension_ptr name_catalog::source(std::string_view dimension) const {
  const auto found = dimensions_.find(text::fold(dimension));
  return found != dimensions_.end() ? found->second.first : nullptr;
}

}  // namespace tm1flow::transform
