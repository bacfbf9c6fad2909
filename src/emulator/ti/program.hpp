#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/model/definitions.hpp"

namespace tm1flow::emulator::ti {

struct builtin;

struct node {
  enum class kind : std::uint8_t {
    literal,
    variable,
    call,
    choice,
    negation,
    all,
    any,
    add,
    subtract,
    multiply,
    divide,
    safe_divide,
    power,
    concatenate,
    comparison,
  };

  // The outcomes for which a comparison holds.
  static constexpr std::uint8_t less = 1;
  static constexpr std::uint8_t equal = 2;
  static constexpr std::uint8_t greater = 4;

  kind what = kind::literal;
  bool is_text = false;
  std::uint8_t accepted = 0;
  /// How many levels lie below this one.
  std::uint8_t height = 0;
  std::uint32_t variable = 0;
  double number = 0;
  /// A literal, or else the last result, so that evaluating seldom allocates.
  std::string text = {};
  const builtin* function = nullptr;
  std::vector<node> operands = {};
};

/// `If` and `While` are jumps, so that a run can pause after any statement.
struct statement {
  enum class kind : std::uint8_t { assign, evaluate, jump, jump_unless };

  kind what;
  std::size_t line;
  /// A variable or a statement.
  std::size_t target = 0;
  node value = {};
};

/// The variables that every process has. Its parameters come next, and then the variables of its source.
enum class predefined : std::uint8_t {
  source_type,
  source_name,
  client_source_name,
  view,
  subset,
  delimiter,
  quote,
  decimal_separator,
  thousand_separator,
  header_records,
  number_value,
  text_value,
  value_is_text,
  max_logged_errors,
  // One for each procedure but the epilog.
  prolog_errors,
  metadata_errors,
  data_errors,
};

struct predefined_variable {
  std::string_view name;
  bool is_text;
  /// The property of `DataSource` that gives its first value.
  std::string_view setting = {};
};

/// In the order of `predefined`.
inline constexpr std::array<predefined_variable, 17> predefined_variables{{
    {"DatasourceType", true, "Type"},
    {"DatasourceNameForServer", true, "dataSourceNameForServer"},
    {"DatasourceNameForClient", true, "dataSourceNameForClient"},
    {"DatasourceCubeview", true, "view"},
    {"DatasourceDimensionSubset", true, "subset"},
    {"DatasourceASCIIDelimiter", true, "asciiDelimiterChar"},
    {"DatasourceASCIIQuoteCharacter", true, "asciiQuoteCharacter"},
    {"DatasourceASCIIDecimalSeparator", true, "asciiDecimalSeparator"},
    {"DatasourceASCIIThousandSeparator", true, "asciiThousandSeparator"},
    {"DatasourceASCIIHeaderRecords", false, "asciiHeaderRecords"},
    {"NValue", false},
    {"SValue", true},
    {"Value_Is_String", false},
    {"MinorErrorLogMax", false},
    {"PrologMinorErrorCount", false},
    {"MetadataMinorErrorCount", false},
    {"DataMinorErrorCount", false},
}};

struct syntax_error {
  std::string_view procedure;
  std::size_t line;
  std::string message;
};

struct program {
  std::array<std::vector<statement>, model::procedure_names.size()> procedures;
  std::size_t variable_count = 0;
  /// The first one. A program that has one cannot run.
  std::optional<syntax_error> error;
};

program compile(const model::process& source);

}  // namespace tm1flow::emulator::ti
