#include "jobs/commit_groups.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include <boost/pending/disjoint_sets.hpp>

#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {

/// Divides the slices by one parameter.
class commit_groups::divider {
 public:
  divider(std::span<const slice_report> slices, std::size_t parameter, const slice_reach& reach,
          const transform::cube_rules& target, std::span<const model::area> clears)
      : slices_(slices),
        parameter_(parameter),
        reach_(reach),
        source_(reach.parameters[parameter]),
        target_(target),
        clears_(clears) {
    for (const slice_report& slice : slices) {
      element_of_.push_back(elements_.intern(slice.parameters[parameter].second));
    }
  }

  /// Empty if the elements are apart.
  const std::string& collision() const { return collision_; }

  std::optional<division> divide(const transform::job_mapping& mapping) {
    if (elements_.strings().size() < 2) return std::nullopt;
    if (!source_.dimension || !source_.column) {
      return give_up("the query does not plainly confine a slice to its " + name());
    }
    route_ = mapping.route_of(*source_.column);
    const auto position =
        route_ ? target_.cube.position_of(text::dimension_of_column(route_->column)) : std::nullopt;
    if (!position) return give_up(name() + " does not reach the target one to one");
    position_ = *position;
    const model::dimension_index& dimension = *target_.cube.dimensions[position_];
    is_same_dimension_ = text::same_name(dimension.name(), source_.dimension->name());
    if (reach_.reads_target && !is_same_dimension_) {
      return give_up(name() + " becomes another dimension of its own cube");
    }
    if (!clears_.empty() && !clears_.front().sets[position_]) {
      return give_up("the clear is not confined in " + text::quote(dimension.name()));
    }

    owners_.assign(dimension.size(), nobody);
    classes_.emplace(elements_.strings().size());
    for (std::uint32_t element = 0; element < elements_.strings().size(); ++element) {
      if (!claim_cells(element)) {
        return give_up(text::quote(elements_.strings()[element]) + " is no element of " + name());
      }
    }
    claim_clears();

    for (std::uint32_t& owner : owners_) owner = owner == nobody ? nobody : class_of(owner);
    for (std::uint32_t& element : element_of_) element = class_of(element);
    return division{position_, std::make_shared<const std::vector<std::uint32_t>>(std::move(owners_)),
                    std::move(element_of_)};
  }

 private:
  static constexpr std::uint32_t nobody = std::numeric_limits<std::uint32_t>::max();

  std::string name() const { return text::quote(slices_.front().parameters[parameter_].first); }
  std::uint32_t class_of(std::uint32_t element) {
    return static_cast<std::uint32_t>(classes_->find_set(std::size_t{element}));
  }

  std::nullopt_t give_up(std::string cause) {
    collision_ = std::move(cause);
    return std::nullopt;
  }

  void claim(std::uint32_t element, model::element_id id) {
    std::uint32_t& owner = owners_[id];
    if (owner == nobody) owner = element;
    if (owner == element) return;
    classes_->union_set(std::size_t{owner}, std::size_t{element});
    if (!collision_.empty()) return;
    const model::dimension_index& dimension = *target_.cube.dimensions[position_];
    collision_ = "the slices of " + text::quote(elements_.strings()[owner]) + " and " +
                 text::quote(elements_.strings()[element]) + " both touch " +
                 text::quote(dimension.name_of(id)) + " of " + text::quote(dimension.name());
  }

  bool claim_cells(std::uint32_t element) {
    const model::dimension_index& from = *source_.dimension;
    const model::dimension_index& to = *target_.cube.dimensions[position_];
    const model::element_id fallback = target_.dimensions[position_].fallback;
    const std::vector<model::element_id> inside =
        from.descendants(from.find_all(elements_.strings()[element]));
    for (const model::element_id id : inside) {
      std::vector<model::element_id> reached = to.find_all((*route_)(from.full_name_of(id)));
      const auto is_leaf = [&](model::element_id one) { return to.is_leaf(one); };
      const bool may_fall_back = reach_.is_files || reached.empty() || !std::ranges::all_of(reached, is_leaf);
      if (may_fall_back && fallback != model::no_element) reached.push_back(fallback);
      if (reach_.reads_target || (reach_.is_files && is_same_dimension_)) {
        std::ranges::copy(to.find_all(from.full_name_of(id)), std::back_inserter(reached));
      }
      for (const model::element_id one : reached) claim(element, one);
    }
    return !inside.empty();
  }

  void claim_clears() {
    std::set<std::pair<std::uint32_t, const model::element_set*>> claimed;
    for (std::size_t slice = 0; slice < clears_.size(); ++slice) {
      const model::element_set* const leaves = clears_[slice].sets[position_].get();
      if (!claimed.emplace(element_of_[slice], leaves).second) continue;
      if (leaves == nullptr) {
        for (model::element_id id = 0; id < owners_.size(); ++id) claim(element_of_[slice], id);
      } else {
        for (const model::element_id id : *leaves) claim(element_of_[slice], id);
      }
    }
  }

  std::span<const slice_report> slices_;
  std::size_t parameter_;
  const slice_reach& reach_;
  const slice_reach::parameter& source_;
  const transform::cube_rules& target_;
  std::span<const model::area> clears_;

  text::string_index elements_;
  /// By slice.
  std::vector<std::uint32_t> element_of_;
  std::optional<transform::column_route> route_;
  std::size_t position_ = 0;
  bool is_same_dimension_ = false;
  std::vector<std::uint32_t> owners_;
  std::optional<boost::disjoint_sets_with_storage<>> classes_;
  std::string collision_;
};

commit_groups::commit_groups(std::span<const slice_report> slices, const slice_reach& reach,
                             const transform::job_mapping& mapping, const transform::cube_rules& target,
                             std::span<const model::area> clears) {
  if (!reach.entanglement.empty()) collisions_.push_back(reach.entanglement);
  for (std::size_t parameter = 0; reach.entanglement.empty() && parameter < reach.parameters.size();
       ++parameter) {
    divider by(slices, parameter, reach, target, clears);
    if (auto found = by.divide(mapping)) divisions_.push_back(std::move(*found));
    if (!by.collision().empty()) collisions_.push_back(by.collision());
  }

  std::map<std::vector<std::uint32_t>, std::size_t> numbers;
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    std::vector<std::uint32_t> classes;
    classes.reserve(divisions_.size());
    for (const division& one : divisions_) classes.push_back(one.classes[slice]);
    group_of_.push_back(numbers.try_emplace(std::move(classes), numbers.size()).first->second);
    members_.resize(numbers.size());
    members_[group_of_.back()].push_back(slice);
  }
  if (members_.size() == slices.size()) collisions_.clear();
  if (members_.empty()) members_.emplace_back();
}

std::vector<transform::fence> commit_groups::fences_of(std::size_t slice) const {
  std::vector<transform::fence> fences;
  fences.reserve(divisions_.size());
  for (const division& one : divisions_) fences.push_back({one.position, one.owners, one.classes[slice]});
  return fences;
}

}  // namespace tm1flow::jobs
