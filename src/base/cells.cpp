#include <tm1flow/cells.hpp>

namespace tm1flow {

std::uint32_t string_table::add(std::string_view text) {
  bytes_ += text;
  bounds_.push_back(bytes_.size());
  return static_cast<std::uint32_t>(size() - 1);
}

void string_table::clear() noexcept {
  bytes_.clear();
  bounds_.resize(1);
}

void cell_batch::clear() noexcept {
  for (auto& column_codes : codes) column_codes.clear();
  values.clear();
  texts.clear();
}

}  // namespace tm1flow
