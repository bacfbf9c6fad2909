#include "emulator/odata/filter.hpp"

#include <algorithm>
#include <compare>

#include "emulator/common/refusal.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::odata {
namespace {

using kind = filter_expression::kind;

inline bool as_number(const value& v, double& number) {
  if (const auto* real = std::get_if<double>(&v)) {
    number = *real;
  } else if (const auto* whole = std::get_if<std::int64_t>(&v)) {
    number = static_cast<double>(*whole);
  } else if (const auto* named = std::get_if<enumerator>(&v)) {
    number = static_cast<double>(named->number);
  } else {
    return false;
  }
  return true;
}

inline const std::string_view* as_text(const value& v) {
  const auto* named = std::get_if<enumerator>(&v);
  return named != nullptr ? &named->name : std::get_if<std::string_view>(&v);
}

/// Values of different kinds are unordered: only `ne` holds between them.
inline std::partial_ordering compare(const value& a, const value& b) {
  if (double x = 0, y = 0; as_number(a, x) && as_number(b, y)) return x <=> y;
  if (const auto *x = as_text(a), *y = as_text(b); x != nullptr && y != nullptr) return *x <=> *y;
  if (a.index() != b.index()) return std::partial_ordering::unordered;
  const auto* flag = std::get_if<bool>(&a);
  return flag != nullptr ? *flag <=> std::get<bool>(b) : std::strong_ordering::equal;
}

inline bool holds(kind comparison, std::partial_ordering order) {
  switch (comparison) {
    case kind::eq:
      return std::is_eq(order);
    case kind::ne:
      return std::is_neq(order);
    case kind::lt:
      return std::is_lt(order);
    case kind::le:
      return std::is_lteq(order);
    case kind::gt:
      return std::is_gt(order);
    default:
      return std::is_gteq(order);
  }
}

}  // namespace

filter::filter(const filter_expression& source, const entity_type& type)
    : what_(source.what),
      literal_(std::visit([](const auto& given) { return value(given); }, source.literal)) {
  if (what_ == kind::property) bind_path(source.path, type);
  for (const filter_expression& operand : source.operands) operands_.emplace_back(operand, type);
}

void filter::bind_path(const property_path& path, const entity_type& type) {
  const entity_type* owner = &type;
  auto name = path.begin();
  for (; (property_ = owner->find_property(*name)) == nullptr; ++name) {
    const navigation* step = owner->find_navigation(*name);
    if (step == nullptr || step->one == nullptr || name + 1 == path.end()) owner->refuse(*name);
    steps_.push_back(step);
    owner = &step->target();
  }
  if (path.end() - name != (property_->read != nullptr ? 1 : 2)) {
    throw bad_request("The path to " + in_quotes(path.back()) + " does not lead to a simple value.");
  }
  part_ = path.back();
}

value filter::read_path(entity from, std::string& kept) const {
  for (const navigation* step : steps_) {
    const auto next = step->one(from);
    if (!next) return {};
    from = *next;
  }
  if (property_->read != nullptr) return property_->read(from, kept);
  for (const auto& [name, content] : property_->read_complex(from)) {
    if (text::same_name(name, part_)) return content;
  }
  return {};
}

inline value filter::evaluate(const entity& candidate, std::string& kept) const {
  if (what_ == kind::literal) return literal_;
  if (what_ != kind::property) return accepts(candidate);
  if (steps_.empty() && property_->read != nullptr) return property_->read(candidate, kept);
  return read_path(candidate, kept);
}

bool filter::accepts(const entity& candidate) const {
  const auto accepted_by = [&](const filter& operand) { return operand.accepts(candidate); };
  if (what_ == kind::all) return std::ranges::all_of(operands_, accepted_by);
  if (what_ == kind::any) return std::ranges::any_of(operands_, accepted_by);
  if (what_ == kind::negation) return !accepted_by(operands_.front());
  std::string left;
  if (operands_.empty()) return std::is_eq(compare(evaluate(candidate, left), true));
  if (operands_[1].what_ == kind::literal) {
    return holds(what_, compare(operands_[0].evaluate(candidate, left), operands_[1].literal_));
  }
  std::string right;
  return holds(what_,
               compare(operands_[0].evaluate(candidate, left), operands_[1].evaluate(candidate, right)));
}

}  // namespace tm1flow::emulator::odata
