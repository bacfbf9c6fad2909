#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "emulator/model/dimension.hpp"

namespace tm1flow::emulator::model {

/// One slot per dimension of a cube.
using address = std::span<const slot>;

/// The content of a cell. As in TM1, zero and the empty string are not stored.
struct stored {
  double number = 0;
  const std::string* text = nullptr;

  bool empty() const { return number == 0 && text == nullptr; }
};

/// Writes to the cells of one cube, in the order in which they were made.
class cell_changes {
 public:
  explicit cell_changes(std::size_t rank) : rank_(rank) {}

  /// A write to a string cell has a text, even an empty one.
  void add(address at, const stored& content) {
    if (content.text != nullptr) texts_.emplace(size(), std::make_shared<const std::string>(*content.text));
    addresses_.insert(addresses_.end(), at.begin(), at.end());
    numbers_.push_back(content.number);
  }

  std::size_t rank() const { return rank_; }
  std::size_t size() const { return numbers_.size(); }
  address at(std::size_t index) const { return {addresses_.data() + index * rank_, rank_}; }
  double number(std::size_t index) const { return numbers_[index]; }

  /// Null for a number.
  std::shared_ptr<const std::string> text(std::size_t index) const {
    const auto found = texts_.empty() ? texts_.end() : texts_.find(index);
    return found == texts_.end() ? nullptr : found->second;
  }

 private:
  std::size_t rank_;
  std::vector<slot> addresses_;
  std::vector<double> numbers_;
  std::unordered_map<std::size_t, std::shared_ptr<const std::string>> texts_;
};

}  // namespace tm1flow::emulator::model
