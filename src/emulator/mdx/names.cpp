#include "emulator/mdx/names.hpp"

#include "emulator/common/refusal.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::mdx {
namespace {

refusal unknown(const std::string& name, const std::string& what) {
  return bad_request(in_quotes(name) + " : " + what + " not found", mdx_error);
}

}  // namespace

const model::hierarchy& name_resolver::hierarchy(std::span<const std::string> parts) const {
  if (parts.empty() || parts.size() > 2) throw bad_request("Expected the name of a hierarchy.", mdx_error);
  const model::dimension* dimension = objects_.find_dimension(parts.front());
  if (dimension == nullptr) throw unknown(parts.front(), "dimension");
  const model::hierarchy* found =
      parts.size() == 1 ? &dimension->default_hierarchy() : dimension->find(parts.back());
  if (found == nullptr) throw unknown(parts.back(), "hierarchy");
  return *found;
}

const model::hierarchy& name_resolver::owner(const expression& name) const {
  if (name.parts.size() > 3) throw not_implemented("An MDX name of more than three parts");
  return hierarchy(std::span(name.parts).first(name.parts.empty() ? 0 : name.parts.size() - 1));
}

void name_resolver::define(const model::hierarchy& in, const std::string& name) {
  if (find(in, name)) throw already_exists(name, "Member");
  calculated_.emplace_back(&in, &name);
}

tuple_list name_resolver::members(const expression& name) {
  if (name.parts.size() == 1) return unqualified(name.parts.front());
  const model::hierarchy& in = owner(name);
  const std::string& last = name.parts.back();
  if (const auto found = find(in, last)) return single(in, *found);
  if (name.parts.size() == 2) {
    // Where a member is expected, a hierarchy stands for its default member.
    const model::dimension& dimension = objects_.dimension_at(in.dimension_name());
    if (const model::hierarchy* h = dimension.find(last)) return default_member(*h);
    const std::size_t colon = last.find(':');
    const model::hierarchy* h = colon == std::string::npos ? nullptr : dimension.find(last.substr(0, colon));
    if (const auto found = h != nullptr ? find(*h, last.substr(colon + 1)) : std::nullopt) {
      return single(*h, *found);
    }
  }
  if (asker_.unknown_members == unknown_member::refused) throw unknown(last, "member");
  return {{&in}};
}

tuple_list name_resolver::unqualified(const std::string& name) {
  if (const model::dimension* d = objects_.find_dimension(name)) {
    return default_member(d->default_hierarchy());
  }
  if (cube_ == nullptr) throw unknown(name, "dimension");
  tuple_list matches;
  for (const std::string& dimension_name : cube_->dimensions) {
    const model::hierarchy& h = objects_.dimension_at(dimension_name).default_hierarchy();
    const auto found = find(h, name);
    if (!found) continue;
    if (!matches.members.empty()) throw bad_request(in_quotes(name) + " : member is ambiguous", mdx_error);
    matches = single(h, *found);
  }
  if (matches.members.empty()) throw unknown(name, "member");
  return matches;
}

std::optional<member> name_resolver::find(const model::hierarchy& in, std::string_view name) {
  if (const auto found = find_element(in, name)) return found;
  for (const auto& [owning, calculated] : calculated_) {
    if (owning == &in && text::same_name(*calculated, name)) return member{nullptr, calculated};
  }
  return find_by_ancestry(in, name);
}

std::optional<member> name_resolver::find_by_ancestry(const model::hierarchy& in, std::string_view path) {
  const model::element* above = nullptr;
  for (;;) {
    const std::size_t end = path.find('^');
    auto next = find_element(in, path.substr(0, end));
    if (!next) return std::nullopt;
    if (above != nullptr) {
      next->parent = child_member(*above, *next->element).parent;
      if (next->parent == next->element->parents.size()) return std::nullopt;
    }
    if (end == std::string_view::npos) return next;
    above = next->element;
    path.remove_prefix(end + 1);
  }
}

std::optional<member> name_resolver::find_element(const model::hierarchy& in, std::string_view name) {
  const auto found = elements_.try_emplace(&in, objects_, in).first->second.find(name);
  if (found.element == nullptr) return std::nullopt;
  return objects_.settings().alias_as_member_name ? member{found.element, found.name}
                                                  : member_of(*found.element);
}

const model::subset* name_resolver::find_subset(const model::hierarchy& in, std::string_view name,
                                                bool public_only) const {
  const auto& subsets = objects_.dimension_at(in.dimension_name()).subsets;
  const auto* own = public_only ? nullptr : subsets.find(name, model::subset_scope(in.name(), asker_.user));
  return own != nullptr ? own : subsets.find(name, model::subset_scope(in.name(), ""));
}

const model::subset* name_resolver::subset_for(const expression& name) {
  const model::dimension* dimension = objects_.find_dimension(name.parts.front());
  if (name.parts.size() < 2 || dimension == nullptr || dimension->subsets.size() == 0) return nullptr;
  const model::hierarchy& in = owner(name);
  return find(in, name.parts.back()) ? nullptr : find_subset(in, name.parts.back(), false);
}

member name_resolver::current_member(const model::hierarchy& of) const {
  for (std::size_t i = current.size(); i-- > 0;) {
    if (current[i].first == &of) return current[i].second;
  }
  return member_of(of.default_element());
}

}  // namespace tm1flow::emulator::mdx
