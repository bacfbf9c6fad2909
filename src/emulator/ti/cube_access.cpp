#include "emulator/ti/cube_access.hpp"

namespace tm1flow::emulator::ti {

const model::element* cube_access::elements::find(std::string_view name) {
  if (const auto known = known_.find(name); known != known_.end()) return known->second;
  const std::size_t colon = name.find(':');
  const bool has_hierarchy =
      colon != std::string_view::npos && (changes_->objects().settings().colon_always_names_hierarchy ||
                                          dimension_->find(name.substr(0, colon)) != nullptr);
  const model::element* found = has_hierarchy
                                    ? find(colon == 0 ? ":" : name.substr(0, colon), name.substr(colon + 1))
                                    : find(dimension_->default_hierarchy().name(), name);
  return known_.emplace(name, found).first->second;
}

const model::element* cube_access::elements::find(std::string_view hierarchy, std::string_view name) {
  if (hierarchy.empty()) return find(name);
  const model::hierarchy* in = dimension_->find(hierarchy);
  if (in == nullptr) return nullptr;
  if (const model::element* found = in->find(name)) return found;
  if (!objects_) objects_ = changes_->snapshot({});
  return indexes_.try_emplace(in, *objects_, *in).first->second.find(name).element;
}

void cube_access::elements::forget_aliases() {
  if (!indexes_.empty()) known_.clear();
  indexes_.clear();
  objects_ = nullptr;
}

cube_access::elements& cube_access::dimension_at(std::string_view name) {
  if (const auto known = dimensions_.find(name); known != dimensions_.end()) return *known->second;
  elements& opened = open_dimensions_.emplace_back(host_.changes, host_.changes.start()->dimension_at(name));
  dimensions_.emplace(name, &opened);
  return opened;
}

cube_access::cube& cube_access::cube_at(std::string_view name) {
  if (const auto known = cubes_.find(name); known != cubes_.end()) return *known->second;
  cube& opened = open_cubes_.emplace_back(cube{&host_.changes.open(name, sandbox()), {}});
  for (const std::string& dimension : opened.writer->target().dimensions) {
    opened.dimensions.push_back(&dimension_at(dimension));
  }
  cubes_.emplace(name, &opened);
  return opened;
}

void cube_access::activate_sandbox(const std::string& name) {
  if (!name.empty()) host_.changes.objects().sandbox_at({host_.user, name});
  host_.active_sandbox = name;
  host_.activate_sandbox(name);
  cubes_.clear();
}

void cube_access::use_active_sandbox(bool use) {
  uses_sandbox_ = use;
  cubes_.clear();
}

}  // namespace tm1flow::emulator::ti
