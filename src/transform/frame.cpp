#include "transform/frame.hpp"

#include <algorithm>

namespace tm1flow::transform {

void frame::reset(std::size_t rows) {
  size_ = rows;
  for (auto& slot : slots_) slot.clear();
  values.clear();
}

std::span<code> frame::add(const field& target, std::size_t part) {
  if (slots_.size() <= target.slot + part) slots_.resize(target.slot + part + 1);
  slots_[target.slot + part].resize(size_);
  return slots_[target.slot + part];
}

void frame::take(const frame& source, std::span<const code> rows) {
  size_ = rows.size();
  slots_.resize(std::max(slots_.size(), source.slots_.size()));
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    std::vector<code>& target = slots_[slot];
    if (slot >= source.slots_.size() || source.slots_[slot].empty()) {
      target.clear();
      continue;
    }
    target.resize(std::max(target.size(), size_));
    const code* const from = source.slots_[slot].data();
    for (std::size_t row = 0; row < size_; ++row) target[row] = from[rows[row]];
    target.resize(size_);
  }
}

void frame::truncate(std::size_t rows) {
  size_ = rows;
  for (auto& slot : slots_) slot.resize(std::min(slot.size(), rows));
}

void frame::keep(std::span<const code> rows) {
  if (rows.size() != size_) take(*this, rows);
}

}  // namespace tm1flow::transform
