#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tm1flow/cells.hpp>

namespace tm1flow {

/// Names and what each stands for, in order. Names match as TM1 matches them.
using name_pairs = std::vector<std::pair<std::string, std::string>>;

/// A mapping table. It is read once, when the job starts. Set at most one of the first three.
struct table_source {
  table_source() = default;

  /// The header, then the rows.
  std::vector<std::vector<std::string>> mapping_df;
  /// Read without zeros and consolidations, from the job's source server. Its values are the column `Value`.
  std::string mapping_mdx;
  std::filesystem::path mapping_csv_file_path;

  /// Unset means the one that the file's header uses.
  std::optional<char> csv_separator;
  /// Renames columns of the table.
  name_pairs column_mapping;
  /// Of the table, after renaming. In a `basic_reshaping` step, of the data.
  std::vector<std::string> columns_to_drop;
};

enum class mapping_method : std::uint8_t {
  replace,
  map_and_replace,
  map_and_join,
  cartesian,
  basic_reshaping,
  unpivot,
  pivot,
};

/// The enumerator's name.
std::string_view to_string(mapping_method method);

/// One step. Setting a field that its method does not use is an error.
struct mapping_step : table_source {
  explicit mapping_step(mapping_method how = mapping_method::replace) : method(how) {}

  mapping_method method;

  /// `replace`: column, then old and new names.
  std::vector<std::pair<std::string, name_pairs>> mapping;

  /// Steps with a table: keeps its rows that have these names in these columns.
  name_pairs mapping_filter;
  /// `map_and_replace`: data column, and the table column that gives its new content.
  name_pairs mapping_dimensions;
  bool include_mapped_in_join = false;
  bool relabel_dimensions = false;
  /// `map_and_join` and `cartesian`: table columns to add.
  std::vector<std::string> joined_columns;
  /// `map_and_join`: data columns to remove afterwards.
  std::vector<std::string> dropped_columns;

  /// `basic_reshaping`, in this order, with `columns_to_drop` second.
  name_pairs filter_condition;
  name_pairs new_columns_with_values;
  name_pairs column_relabel_map;

  /// `unpivot`: the other columns become rows, with their header in `var_name` and content in `value_name`.
  std::vector<std::string> id_vars;
  std::string var_name;
  std::string value_name = "Value";

  /// `pivot`: a row for each `index`, and a column for each element of `columns`, filled from `values`.
  std::vector<std::string> index;
  std::string columns;
  std::string values = "Value";
};

/// A batch of mapped rows, as a hook sees it. A view is valid until the hook returns. A row or column out of
/// range throws `std::out_of_range`.
class row_editor {
 public:
  virtual ~row_editor() = default;

  virtual std::size_t size() const = 0;
  /// Every column but `Value`.
  virtual const std::vector<std::string>& columns() const = 0;
  /// The position of a column. Throws `errc::bad_data` if there is none of that name.
  virtual std::size_t column(std::string_view name) const = 0;

  virtual std::string_view element(std::size_t row, std::size_t column) const = 0;
  virtual cell_kind kind(std::size_t row) const = 0;
  /// Zero unless the row holds a number.
  virtual double number(std::size_t row) const = 0;
  /// Empty unless the row holds text.
  virtual std::string_view text(std::size_t row) const = 0;

  virtual void set_element(std::size_t row, std::size_t column, std::string_view name) = 0;
  virtual void set_number(std::size_t row, double number) = 0;
  virtual void set_text(std::size_t row, std::string_view text) = 0;
  /// The row keeps its position until the hook returns.
  virtual void remove(std::size_t row) = 0;
};

/// What happens to rows between their source and their target, in the order of these fields.
struct mapping_options {
  mapping_options() = default;

  std::vector<mapping_step> mapping_steps;
  /// The table of every step that needs one and has none.
  table_source shared_mapping;
  /// Before step N changes or drops a column, keep it as `Name@stepN`. Only an export shows those.
  bool audit_mode = false;

  /// Keeps the rows that have these elements, and drops those columns.
  name_pairs source_dim_mapping;
  /// Renames columns, all at once.
  name_pairs related_dimensions;
  /// Adds a column with this element, unless there is one.
  name_pairs target_dim_mapping;

  // Both functions run on a worker, one call at a time. They see rows again if a slice is read again. What
  // they throw fails the slice.

  /// For every number, before any summing. Empty cells and text pass untouched.
  std::function<double(double)> value_function;
  std::function<void(row_editor&)> pre_load_function;

  /// False makes two rows for one cell an error, and true sums them. Unset, a cube's cells are summed unless
  /// that looks like an accident, and an export keeps both rows.
  std::optional<bool> sum_numeric_duplicates;
};

}  // namespace tm1flow
