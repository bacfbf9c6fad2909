#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "emulator/common/refusal.hpp"
#include "emulator/mdx/sets.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::mdx {

/// The arguments of one function call, evaluated on demand.
class arguments {
 public:
  arguments(const expression& call, name_resolver& names) : call_(call), names_(names) {}

  std::size_t size() const { return call_.arguments.size(); }
  const expression& at(std::size_t i) const { return call_.arguments[i]; }
  name_resolver& names() const { return names_; }
  tuple_set set(std::size_t i) const { return evaluate_set(call_.arguments[i], names_); }
  tuple_list list(std::size_t i) const { return flatten(set(i)); }
  const model::hierarchy& hierarchy(std::size_t i) const {
    return names_.hierarchy(call_.arguments[i].parts);
  }

  tuple_list members(std::size_t i) const {
    tuple_list result = list(i);
    if (result.columns.size() > 1) throw wrong("members of one hierarchy");
    return result;
  }

  /// Empty if the member is unknown and ignored.
  tuple_list one_member(std::size_t i) const {
    tuple_list result = members(i);
    if (result.size() > 1) throw wrong("a single member");
    return result;
  }

  std::size_t count(std::size_t i) const {
    const expression& given = call_.arguments[i];
    if (given.what != expression::kind::number || given.number < 0) {
      throw wrong("a number that is not negative");
    }
    return static_cast<std::size_t>(std::min(given.number, 1e15));
  }

  const std::string& text(std::size_t i) const {
    if (at(i).what != expression::kind::text) throw wrong("text in quotes");
    return at(i).text;
  }

  bool is_word(std::size_t i, std::string_view word) const {
    return i < size() && call_.arguments[i].what == expression::kind::word &&
           text::same_name(call_.arguments[i].parts.front(), word);
  }

  /// Whether the optional argument `i` is there. It can only be `word`.
  bool flag(std::size_t i, std::string_view word) const {
    if (i < size() && !is_word(i, word)) throw wrong(std::string(word));
    return i < size();
  }

  void expect_count(std::size_t least, std::size_t most) const {
    if (size() < least || size() > most) throw wrong("another number of arguments");
  }

  refusal wrong(const std::string& expected) const {
    return bad_request(in_quotes(call_.text) + " expects " + expected + ".", mdx_error);
  }

 private:
  const expression& call_;
  name_resolver& names_;
};

struct set_function {
  std::string_view folded_name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  tuple_list (*run)(const arguments&);
};

/// Those that find members in a hierarchy.
std::span<const set_function> hierarchy_functions();
/// Those that pick from, order and combine sets.
std::span<const set_function> list_functions();

}  // namespace tm1flow::emulator::mdx
