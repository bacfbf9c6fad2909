#include "transform/schema.hpp"

#include <algorithm>
#include <set>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::transform {
namespace {

[[noreturn]] void clash(std::string_view name, const std::string& option) {
  bad_data(option + ": there is already a column " + text::quote(name));
}

}  // namespace

bool column::is_value() const {
  return text::same_name(name, value_column);
}

const field& column::as_names() const {
  if (data->holds == field::form::values) {
    bad_data("the column " + text::quote(name) + " holds values, not names");
  }
  data->holds = field::form::names;
  return *data;
}

const field& column::as_values() const {
  if (data->holds == field::form::unread) data->holds = field::form::raw;
  return *data;
}

const column* schema::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(columns, [&](const column& one) { return text::same_name(one.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

const column& schema::at(std::string_view name, const std::string& option) const {
  if (const column* found = find(name)) return *found;
  constexpr std::size_t most_shown = 30;
  std::vector<std::string> known = names();
  const std::string hint = text::suggestion(name, known);
  known.resize(std::min(known.size(), most_shown));
  bad_data(option + ": there is no column " + text::quote(name) + " among " + text::quote_all(known) + hint);
}

const column& schema::for_dimension(std::string_view dimension, const std::string& option) const {
  const column* plain = text::same_name(dimension, value_column) ? nullptr : find(dimension);
  if (plain != nullptr) return *plain;
  std::vector<std::string> alternates;
  for (const column& one : columns) {
    if (!one.is_audit && !one.is_value() && text::same_name(text::dimension_of_column(one.name), dimension)) {
      alternates.push_back(one.name);
    }
  }
  if (alternates.size() > 1) {
    bad_data(option + ": the columns " + text::quote_all(alternates) +
             " are of one dimension; drop all but one");
  }
  const std::string name(dimension);
  return at(alternates.empty() ? text::column_name(name, name) : alternates.front(), option);
}

std::vector<std::string> schema::names() const {
  std::vector<std::string> all;
  all.reserve(columns.size());
  for (const column& one : columns) all.push_back(one.name);
  return all;
}

void schema::add(const std::string& name, field& data, const std::string& option) {
  if (find(name) != nullptr) clash(name, option);
  // Value stays last.
  const bool before_value = !columns.empty() && columns.back().is_value();
  columns.insert(columns.end() - int{before_value}, {name, &data});
}

void schema::set(std::string_view name, field& data) {
  columns.at(static_cast<std::size_t>(find(name) - columns.data())).data = &data;
}

void schema::drop(const std::vector<std::string>& names, const std::string& option) {
  std::set<std::string> dropped;
  for (const std::string& name : names) dropped.insert(at(name, option).name);
  std::erase_if(columns, [&](const column& one) { return dropped.contains(one.name); });
}

void schema::rename(const std::vector<std::pair<std::string, std::string>>& names,
                    const std::string& option) {
  std::vector<column> renamed = columns;
  for (const auto& pair : names) {
    renamed[static_cast<std::size_t>(&at(pair.first, option) - columns.data())].name = pair.second;
  }
  std::set<std::string> seen;
  for (const column& one : renamed) {
    if (!seen.insert(text::fold(one.name)).second) clash(one.name, option);
  }
  columns = std::move(renamed);
}

void schema::audit(std::string_view name, std::size_t step) {
  const column* const before = find(name);
  if (before == nullptr) return;
  const std::string kept = before->name + "@step" + std::to_string(step);
  if (find(kept) != nullptr) return;
  add(kept, *before->data, "audit_mode");
  columns[static_cast<std::size_t>(find(kept) - columns.data())].is_audit = true;
}

}  // namespace tm1flow::transform
