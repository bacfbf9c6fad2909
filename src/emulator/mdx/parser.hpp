#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/model/definitions.hpp"

namespace tm1flow::emulator::mdx {

struct expression {
  enum class kind : std::uint8_t {
    name,            ///< `[a].[b]`, in `parts`
    word,            ///< A lone unbracketed name such as `RECURSIVE`, in `parts`
    number,          ///< In `number`
    text,            ///< In `text`
    set,             ///< `{arguments}`
    tuple,           ///< `(arguments)`
    call,            ///< `text(arguments)`. Methods and operators are calls too.
    cube_reference,  ///< `[text].(arguments)`
    subset,          ///< In `subset`. Only native views have these.
  };
  kind what;
  std::string text = {};
  std::vector<std::string> parts = {};
  std::vector<expression> arguments = {};
  double number = 0;
  const model::subset* subset = nullptr;
  /// How many levels lie below this one.
  std::size_t height = 0;
};

struct select_statement {
  struct calculated_member {
    expression name;
    expression value;
  };
  struct axis {
    std::size_t number = 0;
    bool non_empty = false;
    expression set;
    /// Empty without a `PROPERTIES` clause.
    std::vector<expression> properties = {};
  };
  std::vector<calculated_member> members;
  /// In order of number, without gaps.
  std::vector<axis> axes;
  std::string cube;
  std::optional<expression> slicer;
};

/// `[a].[b].[c]`.
inline expression name_expression(std::vector<std::string> parts) {
  return {.what = expression::kind::name, .parts = std::move(parts)};
}

select_statement parse_select(std::string_view source);
expression parse_expression(std::string_view source);

}  // namespace tm1flow::emulator::mdx
