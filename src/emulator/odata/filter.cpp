#include "emulator/odata/filter.hpp"

#include <algorithm>
#include <array>
#include <compare>
#include <span>

#include "emulator/common/refusal.hpp"
#include "emulator/common/utf8.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::odata {

using texts = std::span<const std::string_view>;

struct filter_function {
  std::string_view name;
  std::size_t arguments;
  value (*run)(texts, std::string& kept);
};

namespace {

using kind = filter_expression::kind;

value replaced(texts given, std::string& kept) {
  kept = given[0];
  for (std::size_t at = 0; !given[1].empty() && (at = kept.find(given[1], at)) != std::string::npos;
       at += given[2].size()) {
    kept.replace(at, given[1].size(), given[2]);
  }
  return std::string_view(kept);
}

constexpr filter_function functions[] = {
    {"contains", 2, [](texts t, std::string&) { return value(t[0].find(t[1]) != std::string_view::npos); }},
    {"endswith", 2, [](texts t, std::string&) { return value(t[0].ends_with(t[1])); }},
    {"length", 1, [](texts t, std::string&) { return value(static_cast<double>(character_count(t[0]))); }},
    {"replace", 3, replaced},
    {"startswith", 2, [](texts t, std::string&) { return value(t[0].starts_with(t[1])); }},
    {"tolower", 1,
     [](texts t, std::string& kept) { return value(std::string_view(kept = lower_case(t[0]))); }},
    {"toupper", 1,
     [](texts t, std::string& kept) { return value(std::string_view(kept = upper_case(t[0]))); }}};

const filter_function& function_for(const filter_expression& source) {
  const auto* found = std::ranges::find(functions, source.path.front(), &filter_function::name);
  if (found == std::end(functions)) {
    throw not_implemented("The $filter function " + in_quotes(source.path.front()));
  }
  if (source.operands.size() != found->arguments) {
    throw bad_request(in_quotes(found->name) + " takes another number of arguments.");
  }
  return *found;
}

inline bool as_number(const value& v, double& number) {
  if (const auto* plain = std::get_if<double>(&v)) {
    number = *plain;
  } else if (const auto* fractional = std::get_if<real>(&v)) {
    number = fractional->number;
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
  if (what_ == kind::function) function_ = &function_for(source);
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

value filter::call(const entity& candidate, std::string& kept) const {
  std::array<std::string, 3> storage;
  std::array<std::string_view, 3> arguments;
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const value given = operands_[i].evaluate(candidate, storage[i]);
    const std::string_view* text = as_text(given);
    if (text == nullptr) return {};
    arguments[i] = *text;
  }
  return function_->run(arguments, kept);
}

bool filter::ranks_before(const entity& a, const entity& b) const {
  std::array<std::string, 2> kept;
  const value first = evaluate(a, kept[0]);
  const value second = evaluate(b, kept[1]);
  return first.index() != second.index() ? first.index() < second.index()
                                         : std::is_lt(compare(first, second));
}

value filter::evaluate(const entity& candidate, std::string& kept) const {
  if (what_ == kind::literal) return literal_;
  if (what_ != kind::property) return what_ == kind::function ? call(candidate, kept) : accepts(candidate);
  if (steps_.empty() && property_->read != nullptr) return property_->read(candidate, kept);
  return read_path(candidate, kept);
}

bool filter::accepts(const entity& candidate) const {
  const auto accepted_by = [&](const filter& operand) { return operand.accepts(candidate); };
  if (what_ == kind::all) return std::ranges::all_of(operands_, accepted_by);
  if (what_ == kind::any) return std::ranges::any_of(operands_, accepted_by);
  if (what_ == kind::negation) return !accepted_by(operands_.front());
  std::string left;
  if (what_ < kind::all) return std::is_eq(compare(evaluate(candidate, left), true));
  if (operands_[1].what_ == kind::literal) {
    return holds(what_, compare(operands_[0].evaluate(candidate, left), operands_[1].literal_));
  }
  std::string right;
  return holds(what_,
               compare(operands_[0].evaluate(candidate, left), operands_[1].evaluate(candidate, right)));
}

}  // namespace tm1flow::emulator::odata
