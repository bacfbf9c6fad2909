#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "transform/frame.hpp"

namespace tm1flow::transform {

inline constexpr std::string_view value_column = "Value";

struct column {
  bool is_value() const;
  /// Asks for its content as names. Throws `errc::bad_data` if it holds cell values.
  const field& as_names() const;
  /// Asks for its content as values. Names are text.
  const field& as_values() const;

  std::string name;
  field* data = nullptr;
  /// It shows what a step changed, and takes no part in later ones.
  bool is_audit = false;
};

/// The columns of the rows at one point between source and target. Throws `errc::bad_data`, with `option`
/// before the message.
struct schema {
  /// Null if there is none.
  const column* find(std::string_view name) const;
  const column& at(std::string_view name, const std::string& option) const;
  /// The column for a dimension: the one of that name, or else the one of a hierarchy of it.
  const column& for_dimension(std::string_view dimension, const std::string& option) const;
  std::vector<std::string> names() const;

  void add(const std::string& name, field& data, const std::string& option);
  void set(std::string_view name, field& data);
  void drop(const std::vector<std::string>& names, const std::string& option);
  /// All at once.
  void rename(const std::vector<std::pair<std::string, std::string>>& names, const std::string& option);
  /// Keeps what a column holds now as `Name@stepN`.
  void audit(std::string_view name, std::size_t step);

  std::vector<column> columns;
  /// The columns as they were read. They tell rows apart, and place them in messages.
  std::vector<column> sources;
  /// Null unless the rows come straight from a file.
  const field* lines = nullptr;
  /// After an unpivot, the column that each value came from.
  const field* value_headers = nullptr;
  /// Empty for a file.
  std::string cube = {};
};

/// A step, or the end of the line. All calls come from one worker at a time.
class receiver {
 public:
  virtual ~receiver() = default;

  /// Once, before any rows.
  virtual void open(schema columns) = 0;
  /// It may change `rows`.
  virtual void accept(frame& rows) = 0;
  virtual void close() = 0;
};

/// A receiver that passes rows on.
class step : public receiver {
 public:
  void accept(frame& rows) override { next->accept(rows); }
  void close() override { next->close(); }

  receiver* next = nullptr;
};

using step_ptr = std::unique_ptr<step>;

}  // namespace tm1flow::transform
