#include "emulator/model/cube_reader.hpp"

#include <algorithm>
#include <cmath>

#include "emulator/common/refusal.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::model {
namespace {

// A longer chain of rule references is taken for a circular one.
constexpr std::size_t max_rule_depth = 100;
// Nothing is cached, so rules that branch could take for ever.
constexpr std::size_t max_rule_steps = 1'000'000;
constexpr std::uint64_t max_fed_cells = 100'000'000;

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
    : objects_(&objects), cube_(&source), address_(source.dimensions.size()) {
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
    const stored content = cube_->cells.content(address_, true);
    return stored_cell(content, !content.text->empty(), found.consolidated);
  }
  if (found.consolidated && !cube_->holds_attributes) return consolidate(at, depth);
  if (const bound_rule* applied = rules_.empty() ? nullptr : rule_at(address_)) {
    return calculate(*applied, at, depth);
  }
  const double number = cube_->cells.number(address_);
  const bool shows_zero = cube_->holds_attributes && objects_->settings().version == product_version::v12;
  return stored_cell({number}, number != 0 || shows_zero, found.consolidated);
}

placement cube_reader::place(point at) {
  const location found = locate(at);
  placement result{address_, found.is_text};
  if (found.contradictory) {
    result.obstacle = "The hierarchies of the tuple have no leaf in common.";
  } else if (!found.is_text && found.consolidated && !cube_->holds_attributes) {
    result.obstacle = "CubeCellWriteStatusElementIsConsolidated";
  } else if (!found.is_text && rule_at(address_) != nullptr) {
    result.obstacle = "DataSpreadFailed: the cell is derived by a rule.";
  }
  return result;
}

const cube_reader::bound_rule* cube_reader::rule_at(address at) const {
  const auto holds = [&](const coordinate& c) { return at[c.position] == c.element->slot; };
  const auto found =
      std::ranges::find_if(rules_, [&](const bound_rule& r) { return std::ranges::all_of(r.area, holds); });
  return found == rules_.end() ? nullptr : &*found;
}

cell cube_reader::calculate(const bound_rule& applied, point at, std::size_t depth) {
  constexpr cell failed{.status = cell::state::error, .rule_derived = true};
  if (depth == 0) rule_steps_ = 0;
  if (depth > max_rule_depth || ++rule_steps_ > max_rule_steps) return failed;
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

const element* cube_reader::numeric_leaf(std::size_t position, slot which) {
  for (std::size_t d = numeric_leaves_.size(); d < address_.size(); ++d) {
    const dimension& source = objects_->dimension_at(cube_->dimensions[d]);
    auto& by_slot = numeric_leaves_.emplace_back(source.slot_count());
    for (const auto& h : source.hierarchies()) {
      for (const element& e : h->elements()) {
        const bool is_text = d + 1 == address_.size() && e.type == element_type::string;
        if (e.is_leaf() && !is_text) by_slot[e.slot] = &e;
      }
    }
  }
  return numeric_leaves_[position][which];
}

bool cube_reader::visit_rule_cells(const bound_rule& applied, area within, const cell_store::visitor& receive,
                                   std::size_t depth) {
  const std::size_t rank = within.size();
  std::vector<std::vector<std::uint32_t>> choices(rank);
  std::uint64_t count = 1;
  for (std::size_t d = 0; d < rank; ++d) {
    const auto fixed = std::ranges::find(applied.area, d, &coordinate::position);
    for (std::uint32_t i = 0; i < within[d].size(); ++i) {
      const bool in_area = fixed == applied.area.end() || fixed->element->slot == within[d][i];
      if (in_area && numeric_leaf(d, within[d][i]) != nullptr) choices[d].push_back(i);
    }
    count = std::min(count * choices[d].size(), max_fed_cells);
  }
  if (count == max_fed_cells) throw bad_request("SystemOutOfMemory: a rule feeds too many cells.");

  std::vector<std::uint32_t> positions(rank);
  std::vector<coordinate> at(rank);
  for (std::uint64_t index = 0; index < count; ++index) {
    std::uint64_t rest = index;
    for (std::size_t d = rank; d-- > 0; rest /= choices[d].size()) {
      positions[d] = choices[d][rest % choices[d].size()];
      at[d] = {numeric_leaf(d, address_[d] = within[d][positions[d]]), d};
    }
    if (rule_at(address_) != &applied) continue;
    const cell result = calculate(applied, at, depth);
    const bool failed = result.status == cell::state::error;
    if (failed || result.number != 0) receive(positions, {failed ? std::nan("") : result.number});
    // Inside a rule one error settles the result, and going on would make a circular rule exponential.
    if (failed && depth != 0) return false;
  }
  return true;
}

void cube_reader::visit_filled(area within, const cell_store::visitor& receive, std::size_t depth) {
  if (rules_.empty()) return cube_->cells.visit(within, receive);
  cube_->cells.visit(within, [&](std::span<const std::uint32_t> positions, const stored& content) {
    for (std::size_t d = 0; d < within.size(); ++d) address_[d] = within[d][positions[d]];
    if (content.text != nullptr || rule_at(address_) == nullptr) receive(positions, content);
  });
  if (!objects_->settings().feed_rule_cells) return;
  for (const bound_rule& applied : rules_) {
    if (!visit_rule_cells(applied, within, receive, depth)) return;
  }
}

cell cube_reader::consolidate(point at, std::size_t depth) {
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
  const auto add = [&](std::span<const std::uint32_t> positions, const stored& content) {
    if (content.text != nullptr) return;
    double term = content.number;
    for (std::size_t d = 0; d < rank; ++d) term *= parts[d]->weights[positions[d]];
    sum.number += term;
    sum.status = std::isfinite(sum.number) ? cell::state::data : cell::state::error;
  };
  visit_filled(within, add, depth);
  return sum;
}

}  // namespace tm1flow::emulator::model
