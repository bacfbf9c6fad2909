#include "emulator/mdx/values.hpp"

#include <variant>

#include "emulator/common/utf8.hpp"
#include "text/numbers.hpp"

namespace tm1flow::emulator::mdx {
namespace {

using kind = expression::kind;
using model::scalar;

scalar truth(bool holds) {
  return holds ? 1.0 : 0.0;
}

double as_number(const scalar& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? *number : text::parse_number<double>(std::get<std::string>(value)).value_or(0);
}

std::optional<scalar> compared(std::string_view symbol, const scalar& left, const scalar& right) {
  if (symbol.find_first_not_of("<=>") != std::string_view::npos) return std::nullopt;
  const auto order = left.index() == right.index() ? comparable(left) <=> comparable(right)
                                                   : as_number(left) <=> as_number(right);
  const char outcome = std::is_eq(order) ? '=' : (std::is_lt(order) ? '<' : '>');
  return truth(symbol.find(outcome) != std::string_view::npos);
}

std::optional<scalar> operated(std::string_view symbol, const scalar& left, const scalar& right) {
  if (symbol == "and") return truth(is_true(left) && is_true(right));
  if (symbol == "or") return truth(is_true(left) || is_true(right));
  if (symbol == "+" && std::holds_alternative<std::string>(left)) return as_text(left) + as_text(right);
  if (symbol == "+") return as_number(left) + as_number(right);
  if (symbol == "-") return as_number(left) - as_number(right);
  if (symbol == "*") return as_number(left) * as_number(right);
  if (symbol == "/") return as_number(right) != 0 ? as_number(left) / as_number(right) : 0;
  return compared(symbol, left, right);
}

scalar from_stored(const model::stored& content, bool is_text) {
  if (!is_text) return content.number;
  return content.text != nullptr ? *content.text : std::string();
}

}  // namespace

bool is_true(const scalar& value) {
  return as_number(value) != 0;
}

std::string as_text(const scalar& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? text::number_text(*number) : std::get<std::string>(value);
}

scalar comparable(const scalar& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? scalar(text::fold(*text)) : value;
}

scalar property_of(const model::catalog& objects, const model::hierarchy& in, const member& of,
                   std::string_view name) {
  if (text::same_name(name, "MEMBER_NAME")) return *of.name;
  if (of.element == nullptr) return std::string();
  if (text::same_name(name, "ELEMENT_TYPE")) return std::to_string(static_cast<int>(of.element->type));
  if (text::same_name(name, "ELEMENT_LEVEL")) return std::to_string(of.element->level);
  const model::attribute_reader values(objects, in.dimension_name());
  const auto index = values.index_of(name);
  if (!index) throw bad_request(in_quotes(name) + " : property not found", mdx_error);
  return from_stored(values.shown(*of.element, *index),
                     values.attributes()[*index].type != model::attribute_type::numeric);
}

scalar value_reader::at(std::span<const model::hierarchy* const> columns, std::span<const member> tuple,
                        const expression& source) {
  for (std::size_t c = 0; c < columns.size(); ++c) names_.current.emplace_back(columns[c], tuple[c]);
  scalar result = of(source);
  names_.current.resize(names_.current.size() - columns.size());
  return result;
}

scalar value_reader::of(const expression& source) {
  switch (source.what) {
    case kind::number:
      return source.number;
    case kind::text:
      return source.text;
    case kind::name:
      return named(source);
    case kind::call:
      return called(source);
    case kind::cube_reference:
      return cell(&names_.objects().cube_at(source.text),
                  {.what = kind::tuple, .arguments = source.arguments});
    case kind::tuple:
      return source.arguments.size() == 1 ? of(source.arguments.front()) : cell(names_.cube(), source);
    default:
      throw bad_request("Expected a value.", mdx_error);
  }
}

/// `[dimension].[attribute]` of the current member, or else the cell at a member.
scalar value_reader::named(const expression& name) {
  if (name.parts.size() > 1) {
    const model::hierarchy& in = names_.owner(name);
    if (model::attribute_reader(names_.objects(), in.dimension_name()).index_of(name.parts.back())) {
      return property_of(names_.objects(), in, names_.current_member(in), name.parts.back());
    }
  }
  return cell(names_.cube(), name);
}

scalar value_reader::cell(const model::cube* cube, const expression& tuple) {
  if (cube == nullptr) {
    throw bad_request("A name here is no attribute, and there is no cube to read it from.", mdx_error);
  }
  const tuple_list given = flatten(evaluate_set(tuple, names_));
  if (given.size() != 1) throw bad_request("A cell reference needs one tuple of known members.", mdx_error);

  std::vector<model::coordinate> point;
  point.reserve(cube->dimensions.size());
  for (const std::string& dimension : cube->dimensions) {
    point.push_back(
        {&names_.objects().dimension_at(dimension).default_hierarchy().default_element(), point.size()});
  }
  const auto move_to = [&](const model::hierarchy& in, const member& m) {
    const auto position = cube->position_of(in.dimension_name());
    if (m.element == nullptr) throw not_implemented("A reference to a calculated member");
    if (position) point[*position].element = m.element;
  };
  for (const auto& [in, m] : names_.current) move_to(*in, m);
  for (std::size_t c = 0; c < given.columns.size(); ++c) move_to(*given.columns[c], given.members[c]);
  const model::cell found = readers_.try_emplace(cube, names_.objects(), *cube).first->second.read(point);
  return from_stored({found.number, found.text}, found.text != nullptr);
}

std::optional<scalar> value_reader::of_member(const std::string& function, const arguments& given) {
  if (function != "name" && function != "properties" && function != "isleaf") return std::nullopt;
  const std::size_t count = function == "properties" ? 2 : 1;
  given.expect_count(count, count);
  const tuple_list subject = given.one_member(0);
  if (subject.members.empty()) return std::string();
  const member& m = subject.members.front();
  if (function == "isleaf") return truth(m.element != nullptr && m.element->is_leaf());
  return property_of(names_.objects(), *subject.columns.front(), m,
                     count == 2 ? given.text(1) : "MEMBER_NAME");
}

std::optional<scalar> value_reader::of_text(const std::string& function, const arguments& given) {
  const auto text = [&](std::size_t i) { return as_text(of(given.at(i))); };
  if (given.size() == 1) {
    if (function == "ucase") return upper_case(text(0));
    if (function == "lcase") return lower_case(text(0));
    if (function == "len") return static_cast<double>(character_count(text(0)));
    if (function == "val" || function == "strtovalue") return as_number(of(given.at(0)));
  }
  if (function != "instr") return std::nullopt;
  given.expect_count(2, 4);
  if (given.size() == 2) return static_cast<double>(position_of(text(1), text(0)));
  if (given.count(0) != 1) throw not_implemented("InStr from another position than 1");
  const bool ignores_case = given.size() == 4 && given.count(3) == 1;
  return static_cast<double>(ignores_case ? position_of(lower_case(text(2)), lower_case(text(1)))
                                          : position_of(text(2), text(1)));
}

scalar value_reader::called(const expression& call) {
  const arguments given(call, names_);
  const std::string function = text::fold(call.text);
  if (auto result = of_member(function, given)) return std::move(*result);
  if (auto result = of_text(function, given)) return std::move(*result);
  if (function == "not" && given.size() == 1) return truth(!is_true(of(given.at(0))));
  if (function == "count" && given.size() == 1) return static_cast<double>(given.list(0).size());
  if (function == "iif" && given.size() == 3) return of(given.at(is_true(of(given.at(0))) ? 1 : 2));
  if (given.size() == 2) {
    if (auto result = operated(function, of(given.at(0)), of(given.at(1)))) return std::move(*result);
  }
  throw not_implemented("The MDX function " + in_quotes(call.text) + " as a value");
}

}  // namespace tm1flow::emulator::mdx
