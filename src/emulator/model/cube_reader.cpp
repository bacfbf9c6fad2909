#include "emulator/model/cube_reader.hpp"

#include <algorithm>
#include <cmath>

#include "emulator/common/refusal.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::model {
namespace {

// A longer chain of rule references is taken for a circular one.
constexpr std::size_t max_rule_depth = 100;

const std::string no_text;

coordinate coordinate_of(const catalog& objects, const cube& source, const rule_name& name) {
  std::vector<coordinate> matches;
  for (std::size_t d = 0; d < source.dimensions.size(); ++d) {
    if (!name.dimension.empty() && !text::same_name(name.dimension, source.dimensions[d])) continue;
    const hierarchy& h = objects.dimension_at(source.dimensions[d]).default_hierarchy();
    if (const element* found = h.find(name.element)) matches.push_back({found, d});
  }
  if (matches.size() == 1) return matches.front();
  throw bad_request("Element " + in_quotes(name.element) + " in the rules of cube " + in_quotes(source.name) +
                    (matches.empty() ? " is unknown." : " is ambiguous."));
}

double combine(rule_operation operation, double left, double right) {
  switch (operation) {
    case rule_operation::add:
      return left + right;
    case rule_operation::subtract:
      return left - right;
    case rule_operation::multiply:
      return left * right;
    default:
      if (right != 0) return left / right;
      return operation == rule_operation::safe_divide ? 0 : std::nan("");
  }
}

cell stored_cell(const stored& content, bool is_filled, bool consolidated) {
  return {content.number, content.text, is_filled ? cell::state::data : cell::state::null,
          consolidated,   false,        true};
}

weighted_leaves intersection(const weighted_leaves& a, const weighted_leaves& b) {
  weighted_leaves both;
  for (std::size_t i = 0; i < a.slots.size(); ++i) {
    const auto match = std::ranges::lower_bound(b.slots, a.slots[i]);
    if (match == b.slots.end() || *match != a.slots[i]) continue;
    both.slots.push_back(a.slots[i]);
    both.weights.push_back(a.weights[i] * b.weights[static_cast<std::size_t>(match - b.slots.begin())]);
  }
  return both;
}

}  // namespace

std::vector<coordinate> moved(point base, point changes) {
  std::vector<coordinate> result(changes.begin(), changes.end());
  for (const coordinate& c : base) {
    if (std::ranges::count(changes, c.position, &coordinate::position) == 0) result.push_back(c);
  }
  return result;
}

cube_reader::cube_reader(const catalog& objects, const cube& source)
    : cube_(&source), address_(source.dimensions.size()) {
  const auto bind_all = [&](const std::vector<rule_name>& names) {
    std::vector<coordinate> bound;
    bound.reserve(names.size());
    for (const rule_name& name : names) bound.push_back(coordinate_of(objects, source, name));
    return bound;
  };
  for (const rule& r : source.rules) {
    rules_.push_back({&r, bind_all(r.area), {}});
    for (const rule::step& step : r.formula) rules_.back().references.push_back(bind_all(step.reference));
  }
}

inline cube_reader::location cube_reader::locate(point at) {
  location found;
  const std::size_t measures = address_.size() - 1;
  for (const coordinate& c : at) {
    address_[c.position] = c.element->slot;
    found.consolidated |= !c.element->is_leaf();
    found.is_text |= c.position == measures && c.element->type == element_type::string;
  }
  if (at.size() > address_.size()) reconcile_hierarchies(at, found);
  return found;
}

void cube_reader::reconcile_hierarchies(point at, location& found) {
  for (const coordinate& c : at) {
    if (c.element->is_leaf()) address_[c.position] = c.element->slot;
  }
  for (const coordinate& c : at) {
    const slot chosen = address_[c.position];
    if (c.element->slot == chosen || (!c.element->is_leaf() && !found.is_text)) continue;
    found.contradictory |= !std::ranges::binary_search(leaves(*c.element).slots, chosen);
  }
}

cell cube_reader::read(point at, std::size_t depth) {
  const location found = locate(at);
  if (found.contradictory) {
    return {.text = found.is_text ? &no_text : nullptr, .consolidated = found.consolidated};
  }
  if (found.is_text) {
    const std::string* text = cube_->cells.text(address_);
    return stored_cell({0, text != nullptr ? text : &no_text}, text != nullptr, found.consolidated);
  }
  if (found.consolidated && !cube_->holds_attributes) return consolidate(at);
  if (const bound_rule* applied = has_rules() ? rule_at(address_) : nullptr) {
    return calculate(*applied, at, depth);
  }
  const double number = cube_->cells.number(address_);
  return stored_cell({number}, number != 0, found.consolidated);
}

std::pair<address, bool> cube_reader::writable_address(point at) {
  const location found = locate(at);
  if (found.is_text) return {address_, true};
  if (found.consolidated && !cube_->holds_attributes) {
    throw bad_request("CubeCellWriteStatusElementIsConsolidated");
  }
  if (is_rule_cell(address_)) throw bad_request("DataSpreadFailed: the cell is derived by a rule.");
  return {address_, false};
}

const cube_reader::bound_rule* cube_reader::rule_at(address at) const {
  const auto holds = [&](const coordinate& c) { return at[c.position] == c.element->slot; };
  const auto found =
      std::ranges::find_if(rules_, [&](const bound_rule& r) { return std::ranges::all_of(r.area, holds); });
  return found == rules_.end() ? nullptr : &*found;
}

cell cube_reader::calculate(const bound_rule& applied, point at, std::size_t depth) {
  constexpr cell failed{.status = cell::state::error, .rule_derived = true};
  if (depth > max_rule_depth) return failed;
  std::vector<double> stack;
  for (std::size_t i = 0; i < applied.references.size(); ++i) {
    const rule::step& step = applied.source->formula[i];
    if (step.operation == rule_operation::constant) {
      stack.push_back(step.constant);
    } else if (step.operation == rule_operation::reference) {
      const cell operand = read(moved(at, applied.references[i]), depth + 1);
      if (operand.status == cell::state::error) return failed;
      stack.push_back(operand.number);
    } else {
      const double right = stack.back();
      stack.pop_back();
      stack.back() = combine(step.operation, stack.back(), right);
      if (!std::isfinite(stack.back())) return failed;
    }
  }
  return {.number = stack.back(), .status = cell::state::data, .rule_derived = true};
}

const weighted_leaves& cube_reader::leaves(const element& top) {
  const auto [entry, is_new] = leaves_.try_emplace(&top);
  if (is_new) entry->second = leaves_of(top);
  return entry->second;
}

cell cube_reader::consolidate(point at) {
  const std::size_t rank = address_.size();
  std::vector<const weighted_leaves*> parts(rank);
  std::vector<weighted_leaves> narrowed(at.size() > rank ? rank : 0);
  std::vector<std::span<const slot>> within(rank);
  for (const coordinate& c : at) {
    const weighted_leaves*& part = parts[c.position];
    const weighted_leaves& own = leaves(*c.element);
    part = part != nullptr ? &(narrowed[c.position] = intersection(*part, own)) : &own;
    within[c.position] = part->slots;
  }
  cell sum{.consolidated = true};
  cube_->cells.visit(within, [&](std::span<const std::uint32_t> positions, const stored& content) {
    if (content.text != nullptr) return;
    double term = content.number;
    for (std::size_t d = 0; d < rank; ++d) {
      term *= parts[d]->weights[positions[d]];
      address_[d] = within[d][positions[d]];
    }
    if (is_rule_cell(address_)) return;
    sum.number += term;
    sum.status = std::isfinite(sum.number) ? cell::state::data : cell::state::error;
  });
  return sum;
}

}  // namespace tm1flow::emulator::model
