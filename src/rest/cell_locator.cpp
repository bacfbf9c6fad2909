#include "rest/cell_locator.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <tm1flow/error.hpp>

#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::rest {
namespace {

constexpr std::size_t no_column = std::numeric_limits<std::size_t>::max();
constexpr std::size_t dropped_column = no_column - 1;

std::string column_name(const hierarchy_name& name) {
  return text::column_name(name.dimension, name.hierarchy);
}

// Some servers put a virtual dimension first. It is no coordinate, unless the query asks for other sandboxes.
bool is_base_sandbox(const hierarchy_name& name, const string_table& members) {
  return name.dimension == "Sandboxes" &&
         (members.size() == 0 || (members.size() == 1 && members[0].substr(1) == "Base"));
}

std::vector<cellset_axis*> checked_axes(cellset_shape& shape, std::size_t query_axes) {
  std::vector<cellset_axis*> axes;
  for (cellset_axis& axis : shape.axes) {
    const std::size_t size = axis.tuples.size();
    const bool is_void = axis.hierarchies.empty() && size == 0;
    if (!axis.ordinal || (!is_void && axis.cardinality.value_or(size) != size)) {
      malformed_cellset("an axis lacks its ordinal or some of its tuples");
    }
    if (size > 0 && axis.tuples.width() != axis.hierarchies.size()) {
      malformed_cellset("the tuples of an axis do not match its hierarchies");
    }
    axis.members.resize(axis.hierarchies.size());
    axes.push_back(&axis);
  }
  std::ranges::sort(axes, {}, &cellset_axis::ordinal);
  if (query_axes > 0 && axes.size() > query_axes && axes.back()->tuples.size() > 1) {
    throw error(
        errc::protocol,
        "WHERE holds more than one tuple, so a cell has no single coordinate. Move that set to an axis");
  }
  return axes;
}

}  // namespace

std::string_view shown_name(const alias_tables& aliases, std::string_view column, std::string_view element) {
  for (const auto& table : aliases) {
    if (!text::same_name(table.first, column)) continue;
    const auto alias = table.second.find(std::string(element));
    if (alias != table.second.end()) return alias->second;
  }
  return element;
}

cell_locator::cell_locator(cellset_shape& shape, const alias_tables& aliases, std::size_t query_axes) {
  const auto sources = checked_axes(shape, query_axes);
  for (cellset_axis* source : sources) {
    source->tuples.seal();
    axes_.push_back({&source->tuples, std::vector(source->hierarchies.size(), no_column)});
    if (source->hierarchies.empty()) {
      // v11 ignores an axis that came out empty, and sends the default members' cells, which nobody asked
      // for.
      wants_no_cells_ = wants_no_cells_ || source != sources.back() || sources.size() <= query_axes;
    } else if (__builtin_mul_overflow(grid_size_, source->tuples.size(), &grid_size_)) {
      malformed_cellset("its grid has too many cells to number");
    }
  }
  if (wants_no_cells_) grid_size_ = 0;

  auto layout = std::make_shared<cell_layout>();
  layout->cube = shape.cube;
  // The slicer may hold the virtual dimension even where the cube does not list it.
  if (std::ranges::count(shape.dimensions, "Sandboxes") == 0) {
    add_columns("Sandboxes", sources, aliases, *layout);
  }
  for (const std::string& dimension : shape.dimensions) add_columns(dimension, sources, aliases, *layout);
  for (const auto& table : aliases) {
    const auto named = [&](const column& one) { return text::same_name(one.name, table.first); };
    if (grid_size_ > 0 && std::ranges::none_of(layout->columns, named)) {
      throw error(errc::unknown_name, "aliases: the result has no column " + text::quote(table.first));
    }
  }
  layout_ = std::move(layout);

  current_.resize(layout_->columns.size() + 1);
  std::erase_if(axes_, [](const axis& one) { return one.slots.empty(); });
  for (axis& one : axes_) {
    if (std::ranges::count(one.slots, no_column) > 0) {
      malformed_cellset("an axis holds a dimension of another cube");
    }
    std::ranges::replace(one.slots, dropped_column, layout_->columns.size());
    if (grid_size_ > 0) load(one);
  }
  for (cellset_axis* source : sources) source->members.clear();
}

void cell_locator::add_columns(const std::string& dimension, const std::vector<cellset_axis*>& sources,
                               const alias_tables& aliases, cell_layout& layout) {
  // The columns of one dimension are in the order of their names, whatever axes they are on.
  std::multimap<std::string, std::pair<std::size_t, std::size_t>> places;
  for (std::size_t a = 0; a < sources.size(); ++a) {
    for (std::size_t m = 0; m < sources[a]->hierarchies.size(); ++m) {
      const hierarchy_name& name = sources[a]->hierarchies[m];
      if (name.dimension == dimension) places.insert({column_name(name), {a, m}});
    }
  }
  for (const auto& place : places) {
    const auto [a, m] = place.second;
    const string_table& members = sources[a]->members[m].strings();
    const bool dropped = is_base_sandbox(sources[a]->hierarchies[m], members);
    axes_[a].slots[m] = dropped ? dropped_column : layout.columns.size();
    if (!dropped) add_column(sources[a]->hierarchies[m], members, aliases, layout);
  }
  if (places.empty() && dimension != "Sandboxes") {
    // It was on an axis that came back empty. An export still needs its header.
    if (grid_size_ > 0) malformed_cellset("no axis holds the dimension " + text::quote(dimension));
    add_column({dimension, dimension}, string_table(), aliases, layout);
  }
}

void cell_locator::add_column(const hierarchy_name& name, const string_table& members,
                              const alias_tables& aliases, cell_layout& layout) {
  column& added = layout.columns.emplace_back();
  added.name = column_name(name);
  added.dimension = name.dimension;
  added.hierarchy = name.hierarchy;

  auto& kinds = kinds_.emplace_back();
  for (std::size_t code = 0; code < members.size(); ++code) {
    kinds.push_back(static_cast<member_kind>(members[code].front()));
    added.elements.add(shown_name(aliases, added.name, members[code].substr(1)));
  }
}

std::vector<std::size_t> cell_locator::columns_on(std::size_t axes) const {
  std::vector<std::size_t> columns;
  for (std::size_t a = 0; a < axes; ++a) {
    columns.insert(columns.end(), axes_.at(a).slots.begin(), axes_.at(a).slots.end());
  }
  return columns;
}

inline void cell_locator::load(axis& one) {
  const auto tuple = (*one.tuples)[one.position];
  for (std::size_t member = 0; member < tuple.size(); ++member) current_[one.slots[member]] = tuple[member];
  const bool repeat = one.tuples->is_repeat(one.position);
  axes_on_repeat_ += std::size_t{repeat} - std::size_t{one.on_repeat};
  one.on_repeat = repeat;
}

// Axis 0 varies fastest, so most steps change that axis alone and need no division.
inline void cell_locator::move_to(std::uint64_t ordinal) {
  if (ordinal >= grid_size_) malformed_cellset("a cell lies outside its axes");
  if (seen_++ > 0 && ordinal <= ordinal_) malformed_cellset("its cells are out of order");
  std::uint64_t carry = ordinal - std::exchange(ordinal_, ordinal);
  for (auto one = axes_.begin(); carry > 0; ++one) {
    one->position += std::exchange(carry, 0);
    if (const std::size_t size = one->tuples->size(); one->position >= size) {
      carry = one->position / size;
      one->position %= size;
    }
    load(*one);
  }
}

void cell_locator::locate(raw_cells& raw, bool skip_zeros, cell_batch& batch) {
  const std::size_t columns = layout_->columns.size();
  const auto resize = [&](std::size_t rows) {
    batch.values.resize(rows);
    for (auto& codes : batch.codes) codes.resize(rows);
  };
  batch.layout = layout_;
  batch.codes.resize(columns);
  if (wants_no_cells_) raw.cells.clear();
  std::size_t row = batch.size();
  resize(row + raw.cells.size());

  for (const raw_cells::cell& cell : raw.cells) {
    move_to(cell.ordinal);
    if (cell.failed) fail_cell("the server reports an error for it");
    const bool is_text = cell.value.kind == cell_kind::text;
    if (skip_zeros && !is_text && cell.value.number == 0) continue;
    if (axes_on_repeat_ > 0) {
      ++repeats_;
      continue;
    }
    batch.values[row] = cell.value;
    if (is_text) {
      check_text(raw.texts[cell.value.text]);
      batch.values[row].text = batch.texts.add(raw.texts[cell.value.text]);
    }
    for (std::size_t i = 0; i < columns; ++i) batch.codes[i][row] = current_[i];
    ++row;
  }
  resize(row);
  raw.cells.clear();
  raw.texts.clear();
}

// Text in a numeric cell is how JSON spells NaN and infinity. It must not pass as a value.
void cell_locator::check_text(std::string_view text) const {
  if (layout_->cube.starts_with('}')) return;  // Control cubes have element types of their own.
  for (std::size_t i = 0; i < kinds_.size(); ++i) {
    const member_kind kind = kinds_[i][current_[i]];
    const bool is_measure = layout_->columns[i].dimension == layout_->columns.back().dimension;
    if (kind == member_kind::string && is_measure) return;
    if (kind == member_kind::calculated && text != "NaN" && text != "INF" && text != "-INF") return;
  }
  fail_cell("it is numeric, and the server gives " + text::quote(text));
}

void cell_locator::fail_cell(const std::string& cause) const {
  std::vector<std::string> elements;
  elements.reserve(kinds_.size());
  for (std::size_t i = 0; i < kinds_.size(); ++i) {
    elements.emplace_back(layout_->columns[i].elements[current_[i]]);
  }
  throw error(errc::cell_error, "the cell (" + text::quote_all(elements) + ") of " +
                                    text::quote(layout_->cube) + " has no usable value: " + cause);
}

void cell_locator::check_complete() const {
  if (seen_ != grid_size_) {
    malformed_cellset("it has " + std::to_string(seen_) + " of its " + std::to_string(grid_size_) + " cells");
  }
}

}  // namespace tm1flow::rest
