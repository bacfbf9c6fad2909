#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tm1flow::emulator::model {

// Objects that clients define and the server only keeps until they are used.

struct subset {
  /// Empty for a subset that lives inside a view.
  std::string name;
  std::string dimension;
  std::string hierarchy;
  /// Empty for a public subset.
  std::string owner = {};
  std::string alias = {};
  std::optional<std::string> expression = {};
  /// Without an expression.
  std::vector<std::string> elements = {};
};

/// Where a dimension's registry keeps the subsets of one hierarchy and owner.
inline std::string subset_scope(std::string_view hierarchy, std::string_view owner) {
  return std::string(hierarchy) + '/' + std::string(owner);
}

/// The cells that a process leaves out when it reads a view.
struct extract_flags {
  bool skip_zeros = true;
  bool skip_consolidated = true;
  bool skip_consolidated_text = true;
  bool skip_rule_values = false;
};

struct view {
  struct selection {
    /// One with a name is looked up when the view is used.
    model::subset subset;
    /// The element that a title shows.
    std::string selected = {};
  };

  std::string name;
  /// Empty for a public view.
  std::string owner = {};
  /// A native view has none, and has the members that follow instead.
  std::optional<std::string> mdx = {};
  std::vector<selection> columns = {};
  std::vector<selection> rows = {};
  std::vector<selection> titles = {};
  bool suppress_empty_columns = false;
  bool suppress_empty_rows = false;
  std::string format = {};
  extract_flags extract = {};
};

/// A TurboIntegrator value.
using scalar = std::variant<double, std::string>;

struct argument {
  std::string name;
  scalar value;
};

/// In the order in which they run.
inline constexpr std::array<std::string_view, 4> procedure_names{"Prolog", "Metadata", "Data", "Epilog"};

struct process {
  struct parameter {
    std::string name;
    std::string prompt;
    /// The default. Its type is the parameter's.
    scalar value;
  };

  struct variable {
    std::string name;
    bool is_numeric = false;
    /// The field of a record that it takes, from 1.
    std::size_t position = 0;
  };

  using setting = std::variant<bool, double, std::string>;

  std::string name;
  std::array<std::string, procedure_names.size()> procedures = {};
  std::vector<parameter> parameters = {};
  std::vector<variable> variables = {};
  /// The properties of `DataSource`, under their own names.
  std::map<std::string, setting> source = {{"Type", std::string("None")}};
  bool has_security_access = false;
  std::string ui_data = {};
  std::vector<std::string> variables_ui_data = {};
};

struct chore {
  struct task {
    std::string process;
    std::vector<argument> arguments;
  };

  std::string name;
  std::vector<task> tasks = {};
  /// All tasks share one transaction.
  bool single_commit = true;
  // Kept for clients to read back. Nothing is ever started by the clock.
  std::string start_time = "1970-01-01T00:00:00Z";
  std::string frequency = "P1DT00H00M00S";
  bool dst_sensitive = false;
  bool active = false;
};

}  // namespace tm1flow::emulator::model
