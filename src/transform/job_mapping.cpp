#include "transform/job_mapping.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"
#include "transform/mapping_rules.hpp"

namespace tm1flow::transform {
namespace {

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& one) { return text::same_name(one, name); });
}

const std::string* value_for(const name_pairs& pairs, std::string_view name) {
  const auto found =
      std::ranges::find_if(pairs, [&](const auto& pair) { return text::same_name(pair.first, name); });
  return found == pairs.end() ? nullptr : &found->second;
}

}  // namespace

replacements::replacements(const name_pairs& pairs, name_matcher matcher) : matcher_(std::move(matcher)) {
  for (const auto& pair : pairs) {
    const std::string_view kept = by_key_.try_emplace(matcher_.key_of(pair.first), pair.second).first->second;
    if (kept != pair.second && matcher_.key_of(kept) != matcher_.key_of(pair.second)) {
      refuse(text::quote(pair.first) + " is another name for an element that already becomes " +
             text::quote(kept));
    }
  }
}

std::string_view replacements::operator()(std::string_view name) const {
  const auto found = by_key_.find(matcher_.key_of(name));
  return found == by_key_.end() ? name : found->second;
}

std::string column_route::operator()(std::string_view name) const {
  for (const replacements* change : changes) name = (*change)(name);
  return std::string(name);
}

bool column_route::lists(std::string_view name) const {
  return std::ranges::any_of(
      changes, [&](const replacements* change) { return (*change)(name).data() != name.data(); });
}

std::vector<std::string> job_mapping::named_columns() const {
  std::vector<std::string> named = columns_named_by(options_);
  for (const prepared_step& step : steps_) {
    if (!step.source) continue;
    for (const table::column& one : step.source->columns()) named.push_back(one.name);
  }
  return named;
}

void job_mapping::prepare() {
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    checking(label_of(options_, i), [&] { prepare_step(options_.mapping_steps[i], steps_[i]); });
  }
}

void job_mapping::prepare_step(const mapping_step& step, prepared_step& prepared) const {
  for (const auto& column : step.mapping) {
    prepared.replaced.emplace_back(column.second, names.matcher_for(column.first));
  }
  if (!prepared.source) return;
  for (const auto& pair : step.mapping_dimensions) prepared.source->at(pair.second);
  for (const std::string& name : step.joined_columns) prepared.source->at(name);
  prepared.rows = prepared.source->rows_matching(step.mapping_filter, names);
  // Every row would vanish without a word.
  if (prepared.rows.empty() && step.method == mapping_method::cartesian) {
    refuse("the table has no rows to repeat the data for");
  }
}

const table_index& job_mapping::index_of(std::size_t step, const std::vector<matched_column>& keys,
                                         const std::vector<matched_column>& outputs) {
  std::vector<const table::column*> columns;
  columns.reserve(keys.size());
  for (const matched_column& key : keys) columns.push_back(key.source);
  const std::scoped_lock lock(mutex_);
  return steps_[step].indexes.try_emplace(columns, steps_[step].rows, keys, outputs).first->second;
}

bool job_mapping::follow(std::size_t number, column_route& route) const {
  const mapping_step& step = options_.mapping_steps[number];
  for (std::size_t i = 0; i < step.mapping.size(); ++i) {
    if (text::same_name(step.mapping[i].first, route.column)) {
      route.changes.push_back(&steps_[number].replaced[i]);
    }
  }
  if (step.method == mapping_method::pivot || value_for(step.mapping_dimensions, route.column) != nullptr ||
      lists(step.dropped_columns, route.column) ||
      (step.method == mapping_method::unpivot && !lists(step.id_vars, route.column)) ||
      (step.method == mapping_method::basic_reshaping && lists(step.columns_to_drop, route.column))) {
    return false;
  }
  if (const std::string* renamed = value_for(step.column_relabel_map, route.column)) route.column = *renamed;
  return true;
}

std::optional<column_route> job_mapping::route_of(std::string column) const {
  column_route route{std::move(column)};
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    if (!follow(step, route)) return std::nullopt;
  }
  if (options_.pre_load_function || value_for(options_.source_dim_mapping, route.column) != nullptr) {
    return std::nullopt;
  }
  if (const std::string* renamed = value_for(options_.related_dimensions, route.column)) {
    route.column = *renamed;
  }
  return route;
}

void job_mapping::note_idle_name(const std::string& message) {
  if (guards_source) bad_data(message + ", so cells would be written back over their own source");
  warn(message + ", so it has no effect");
}

void job_mapping::warn(std::string message) {
  constexpr std::size_t most_warnings = 100;
  const std::scoped_lock lock(mutex_);
  warnings_.insert(std::move(message));
  if (warnings_.size() > most_warnings) warnings_.erase(std::prev(warnings_.end()));
}

void job_mapping::note_use(std::size_t step, bool is_used) {
  const std::scoped_lock lock(mutex_);
  steps_[step].is_used = is_used || steps_[step].is_used == true;
}

std::vector<std::string> job_mapping::warnings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> all(warnings_.begin(), warnings_.end());
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    if (steps_[step].is_used == false) {
      all.push_back(label_of(options_, step) + ": no row has any of its old names");
    }
  }
  return all;
}

}  // namespace tm1flow::transform
