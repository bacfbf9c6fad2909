#include "transform/table.hpp"

#include <algorithm>
#include <numeric>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::transform {
namespace {

[[noreturn]] void no_column(std::string_view name, const std::vector<std::string>& known) {
  refuse("the table has no column " + text::quote(name) + " among " + text::quote_all(known) +
         text::suggestion(name, known));
}

std::size_t position_in(const std::vector<std::string>& header, std::string_view name) {
  const auto found =
      std::ranges::find_if(header, [&](const auto& one) { return text::same_name(one, name); });
  if (found == header.end()) no_column(name, header);
  return static_cast<std::size_t>(found - header.begin());
}

bool same_outputs(const std::vector<matched_column>& outputs, code a, code b) {
  return std::ranges::all_of(outputs, [&](const matched_column& output) {
    const table::column& source = *output.source;
    return source.codes[a] == source.codes[b] ||
           output.matcher.key_of(source[a]) == output.matcher.key_of(source[b]);
  });
}

}  // namespace

table::table(const std::vector<std::string>& header, const table_source& source) : width_(header.size()) {
  std::vector<std::string> names = header;
  for (const auto& pair : source.column_mapping) names[position_in(header, pair.first)] = pair.second;
  for (const std::string& name : source.columns_to_drop) names[position_in(names, name)].clear();
  for (std::size_t position = 0; position < names.size(); ++position) {
    if (names[position].empty()) continue;
    if (find(names[position]) != nullptr) refuse("the table has two columns " + text::quote(names[position]));
    columns_.emplace_back().name = names[position];
    columns_.back().position = position;
  }
}

void table::add_row(std::span<const std::string_view> fields) {
  if (fields.size() != width_) {
    refuse("it has " + text::counted(fields.size(), "field") + ", and the header " + std::to_string(width_));
  }
  for (column& one : columns_) one.codes.push_back(one.names.intern(fields[one.position]));
  ++rows_;
}

const table::column* table::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(columns_, [&](const column& one) { return text::same_name(one.name, name); });
  return found == columns_.end() ? nullptr : &*found;
}

const table::column& table::at(std::string_view name) const {
  if (const column* found = find(name)) return *found;
  std::vector<std::string> known;
  known.reserve(columns_.size());
  for (const column& one : columns_) known.push_back(one.name);
  no_column(name, known);
}

std::vector<code> table::rows_matching(const name_pairs& filter, const name_catalog& names) const {
  std::vector<code> rows(rows_);
  std::iota(rows.begin(), rows.end(), 0);
  for (const auto& condition : filter) {
    const column& tested = at(condition.first);
    const name_matcher matcher = names.matcher_for(tested.name);
    const std::string wanted = matcher.key_of(condition.second);
    std::vector<bool> passes(tested.names.strings().size());
    for (code name = 0; name < passes.size(); ++name) {
      passes[name] = matcher.key_of(tested.names.strings()[name]) == wanted;
    }
    std::erase_if(rows, [&](code row) { return !passes[tested.codes[row]]; });
  }
  return rows;
}

table_index::table_index(std::span<const code> rows, const std::vector<matched_column>& keys,
                         const std::vector<matched_column>& outputs)
    : keys_(keys.size()), prefixes_(keys.size()) {
  std::vector<code> so_far(rows.size());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const table::column& source = *keys[k].source;
    std::vector<code> key_codes(source.names.strings().size(), none);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      code& name = key_codes[source.codes[rows[i]]];
      if (name == none) name = keys_[k].intern(keys[k].matcher.key_of(source[rows[i]]));
      const auto next = static_cast<code>(prefixes_[k].size());
      so_far[i] =
          k == 0 ? name : prefixes_[k].try_emplace(std::uint64_t{so_far[i]} << 32 | name, next).first->second;
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (so_far[i] == matches_.size()) matches_.push_back({rows[i]});
    match& found = matches_[so_far[i]];
    if (found.rival == none && !same_outputs(outputs, found.row, rows[i])) found.rival = rows[i];
  }
}

}  // namespace tm1flow::transform
