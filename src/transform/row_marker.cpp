#include "transform/row_marker.hpp"

#include <algorithm>

#include "text/names.hpp"

namespace tm1flow::transform {
namespace {

std::uint64_t hash_of(std::string_view text) {
  return std::hash<std::string_view>()(text);
}

// The finalizer of SplitMix64.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace

row_marker::row_marker(const stage::row_format& format, const name_catalog& names, const schema& columns,
                       const std::vector<column>& dropped)
    : lines_(columns.lines), has_origin_(format.has_origin()), cube_hash_(hash_of(columns.cube)) {
  // By dimension, since a leaf is the same cell through any hierarchy.
  const auto hashed = [&](const column& one) -> hashed_column {
    const name_matcher matcher = names.matcher_for(one.name);
    return {one.data, columns.cube.empty() ? matcher : matcher.for_source(),
            hash_of(text::fold(text::dimension_of_column(one.name)))};
  };
  std::ranges::transform(columns.sources, std::back_inserter(sources_), hashed);
  std::ranges::transform(dropped, std::back_inserter(dropped_), hashed);

  // A dimension is there once for each column that it can have.
  std::vector<column> untraced = columns.sources;
  for (const model::dimension_ptr& dimension : format.lineage()) {
    const auto found = std::ranges::find_if(untraced, [&](const column& one) {
      return one.data->holds != field::form::values && !one.is_value() &&
             text::same_name(text::dimension_of_column(one.name), dimension->name());
    });
    traced_column& traced = lineage_.emplace_back();
    if (found == untraced.end()) continue;
    traced = {&found->as_names(), names.matcher_for(found->name)};
    untraced.erase(found);
  }
}

// A sum, so that the order of a file's columns does not matter.
void row_marker::add_hashes(const frame& rows, std::vector<hashed_column>& columns,
                            std::span<std::uint64_t> sums) {
  for (hashed_column& one : columns) {
    if (one.data->holds == field::form::names) {
      const auto hashes = one.hashes.of(*one.data, [&](std::string_view name) {
        return mixed(one.salt ^ hash_of(one.matcher.key_of(name)));
      });
      const auto codes = rows.codes(*one.data);
      for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += hashes[codes[row]];
    } else if (one.data->holds == field::form::unread) {
      const auto low = rows.codes(*one.data);
      const auto high = rows.codes(*one.data, 1);
      for (std::size_t row = 0; row < sums.size(); ++row) {
        sums[row] += mixed(one.salt ^ (std::uint64_t{high[row]} << 32 | low[row]));
      }
    }
  }
}

void row_marker::mark(const frame& rows, stage::row_batch& batch) {
  if (lines_ != nullptr) batch.lines.assign(rows.codes(*lines_).begin(), rows.codes(*lines_).end());
  if (has_origin_) {
    batch.origins.assign(rows.size(), cube_hash_);
    add_hashes(rows, sources_, batch.origins);
  }
  if (!dropped_.empty()) {
    batch.extras.assign(rows.size(), 0);
    add_hashes(rows, dropped_, batch.extras);
  }
  batch.lineage.resize(lineage_.size());
  for (std::size_t i = 0; i < lineage_.size(); ++i) {
    traced_column& one = lineage_[i];
    batch.lineage[i].assign(rows.size(), model::no_element);
    if (one.data == nullptr) continue;
    one.ids.spread(rows, *one.data, batch.lineage[i],
                   [&](std::string_view name) { return one.matcher->source_id_of(name); });
  }
}

}  // namespace tm1flow::transform
