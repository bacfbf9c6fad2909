#include "transform/cube_source.hpp"

#include <algorithm>
#include <numeric>

namespace tm1flow::transform {

void cube_source::open(const cell_layout& layout) {
  schema columns;
  columns.cube = layout.cube;
  for (const tm1flow::column& one : layout.columns) {
    field& added = source_.add_field(field::form::names);
    added.names = &one.elements;
    fields_.push_back(&added);
    columns.columns.push_back({one.name, &added});
  }
  field& content = source_.add_field(field::form::values);
  content_ = &content;
  columns.columns.push_back({std::string(value_column), &content});
  columns.sources = columns.columns;
  first_.open(std::move(columns));
}

void cube_source::accept(const cell_batch& batch) {
  if (!layout_) {
    layout_ = batch.layout;
    open(*layout_);
  }
  if (batch.size() == 0) return;
  rows_.reset(batch.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    std::ranges::copy(batch.codes[i], rows_.add(*fields_[i]).begin());
  }
  const auto positions = rows_.add(*content_);
  std::iota(positions.begin(), positions.end(), 0);
  rows_.values.resize(batch.size());
  tally read = read_;  // A local one can stay in registers.
  for (std::size_t row = 0; row < batch.size(); ++row) {
    rows_.values[row] = value_at(batch, row);
    read.add(batch.number(row));
  }
  read_ = read;
  first_.accept(rows_);
}

}  // namespace tm1flow::transform
