#include "emulator/mdx/cell_cursor.hpp"

#include <algorithm>
#include <new>

namespace tm1flow::emulator::mdx {
namespace {

// Reading cells in a tight loop lets the processor overlap the cache misses of a slice that lies across
// the cube's storage order.
constexpr std::uint64_t batch_size = 128;

}  // namespace

cell_cursor::cell_cursor(const cellset& source) : source_(&source), reader_(*source.objects, *source.cube) {
  for (const calculation& c : source.calculations) {
    auto& reader = calculation_readers_.emplace_back();
    if (c.cube != nullptr) reader.emplace(*source.objects, *c.cube);
  }
  for (const axis& a : source.axes) {
    axis_state& state = axes_.emplace_back(axis_state{{a.cardinality()}, &a});
    for (const tuple_list& factor : a.factors) state.factors.push_back({{factor.size()}, &factor});
    for (const axis::column& column : a.columns) {
      if (!column.position) continue;
      state.factors[column.factor].places.emplace_back(column.offset, point_.size());
      point_.push_back({nullptr, *column.position});
    }
    std::ranges::reverse(state.factors);
  }
  members_.resize(point_.size());
}

inline void cell_cursor::load(const factor_state& state) {
  const std::span<const member> tuple = state.tuples->tuple(state.tuple.value);
  for (const auto& [offset, place] : state.places) {
    point_[place].element = tuple[offset].element;
    members_[place] = &tuple[offset];
  }
}

void cell_cursor::seek(axis_state& state) {
  std::uint64_t rest = state.product_index = state.source->product_index(state.tuple.value);
  for (factor_state& factor : state.factors) {
    factor.tuple.value = rest % factor.tuple.radix;
    rest /= factor.tuple.radix;
    load(factor);
  }
}

void cell_cursor::seek(std::uint64_t ordinal) {
  for (axis_state& state : axes_) {
    state.tuple.value = ordinal % state.tuple.radix;
    ordinal /= state.tuple.radix;
    seek(state);
  }
}

inline void cell_cursor::advance() {
  for (axis_state& state : axes_) {
    const bool wrapped = state.tuple.step();
    if (state.source->kept && state.source->product_index(state.tuple.value) != ++state.product_index) {
      seek(state);
    } else {
      for (factor_state& factor : state.factors) {
        const bool carries = factor.tuple.step();
        load(factor);
        if (!carries) break;
      }
    }
    if (!wrapped) return;
  }
}

inline model::cell cell_cursor::read_current() {
  for (std::size_t c = 0; c < calculation_readers_.size(); ++c) {
    if (std::ranges::count(members_, &source_->calculations[c].name, &member::name) != 0) return calculate(c);
  }
  return reader_.read(point_);
}

void cell_cursor::read_batch(std::uint64_t first) {
  batch_start_ = first;
  batch_.resize(std::min(batch_size, source_->cell_count - first));
  seek(first);
  for (model::cell& next : batch_) {
    // In place: copying a cell that has just been written field by field stalls the processor.
    new (&next) model::cell(read_current());
    advance();
  }
}

model::cell cell_cursor::calculate(std::size_t index) {
  const calculation& formula = source_->calculations[index];
  if (formula.cube == nullptr) {
    const auto* number = std::get_if<double>(&formula.constant);
    return {number != nullptr ? *number : 0, std::get_if<std::string>(&formula.constant),
            model::cell::state::data};
  }
  std::vector<model::coordinate> shared;
  for (const model::coordinate& c : point_) {
    const auto position = formula.cube->position_of(source_->cube->dimensions[c.position]);
    if (position && c.element != nullptr) shared.push_back({c.element, *position});
  }
  const model::cell found =
      calculation_readers_[index]->read(model::moved(model::moved(formula.defaults, shared), formula.named));
  return {found.number, found.text, found.status};
}

}  // namespace tm1flow::emulator::mdx
