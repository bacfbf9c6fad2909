#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/value.hpp"
#include "text/string_index.hpp"

namespace tm1flow::transform {

using code = std::uint32_t;

/// The content of one column. It never changes: a step that changes a column gives it a new field.
struct field {
  enum class form : std::uint8_t {
    /// Of a file, and no step has asked for it. Its two slots hold a hash.
    unread,
    /// Of a file, and so far asked for only as values.
    raw,
    /// Its slot holds positions in `frame::values`.
    values,
    /// Its slot holds codes in `names`, which may grow from frame to frame.
    names,
  };

  field(form first_form, std::size_t first_slot) : holds(first_form), slot(first_slot) {}

  form holds;
  std::size_t slot;
  text::string_index own_names;
  const string_table* names = &own_names.strings();
  /// The empty name stands for a row that a table had no match for.
  bool may_be_unmapped = false;
};

/// Some rows, by column.
class frame {
 public:
  /// Empties it for `rows` new rows.
  void reset(std::size_t rows);
  std::size_t size() const { return size_; }

  std::span<const code> codes(const field& source, std::size_t part = 0) const {
    return slots_[source.slot + part];
  }
  /// To be filled.
  std::span<code> add(const field& target, std::size_t part = 0);

  /// Of a field in any form but `unread`.
  value value_of(const field& source, std::size_t row) const {
    const code at = slots_[source.slot][row];
    return source.holds == field::form::names ? value::of((*source.names)[at]) : values[at];
  }
  code add_value(const value& content) {
    values.push_back(content);
    return static_cast<code>(values.size() - 1);
  }

  /// Takes those rows of `source`, without its `values`. If that is this frame, they must ascend.
  void take(const frame& source, std::span<const code> rows);
  void truncate(std::size_t rows);
  /// Keeps the ascending `rows`.
  void keep(std::span<const code> rows);

  std::vector<value> values;

 private:
  std::size_t size_ = 0;
  std::vector<std::vector<code>> slots_;
};

/// Rows in a frame that a step makes itself.
inline constexpr std::size_t frame_rows = 2048;
/// Fewer where they are very wide.
inline std::size_t frame_rows_for(std::size_t columns) {
  return std::clamp<std::size_t>(64 * frame_rows / (columns + 1), 1, frame_rows);
}

/// Something worked out once for each distinct name of a field.
template <class Result>
class per_name {
 public:
  /// By code. `make` is called for the names that are new.
  template <class Make>
  std::span<const Result> of(const field& source, Make make) {
    while (known_.size() < source.names->size()) known_.push_back(make((*source.names)[known_.size()]));
    return known_;
  }

  /// For a name that `of` has seen.
  const Result& at(code name) const { return known_[name]; }

  /// The result for each row.
  template <class Make>
  void spread(const frame& rows, const field& source, std::span<Result> out, Make make) {
    const auto results = of(source, make);
    const auto codes = rows.codes(source);
    for (std::size_t row = 0; row < codes.size(); ++row) out[row] = results[codes[row]];
  }

 private:
  std::vector<Result> known_;
};

}  // namespace tm1flow::transform
