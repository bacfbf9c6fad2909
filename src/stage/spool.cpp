#include "stage/spool.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

namespace tm1flow::stage {

spool_space::block spool_space::keep(std::string& bytes) {
  block kept;
  {
    const std::scoped_lock lock(mutex_);
    if (bytes.size() <= free_memory_) {
      free_memory_ -= bytes.size();
      kept.memory.swap(bytes);
      if (kept.memory.size() == block_size && !spare_blocks_.empty()) {
        bytes.swap(spare_blocks_.back());
        spare_blocks_.pop_back();
      }
      return kept;
    }
    if (!file_) file_.emplace(directory_);
    if (free_offsets_.empty()) free_offsets_.push_back(std::exchange(file_size_, file_size_ + block_size));
    kept.offset = free_offsets_.back();
    free_offsets_.pop_back();
  }
  // The kernel lets one thread write a file at a time, and has the others spin.
  const std::scoped_lock lock(writing_);
  file_->write(kept.offset, std::as_bytes(std::span(bytes)));
  bytes.clear();
  return kept;
}

void spool_space::release(block& one) {
  const std::scoped_lock lock(mutex_);
  free_memory_ += one.memory.size();
  if (one.memory.empty()) free_offsets_.push_back(one.offset);
  if (one.memory.size() == block_size) spare_blocks_.emplace_back(std::move(one.memory)).clear();
}

spool::~spool() {
  // Last first, so that the next spool gets the file's blocks in order.
  for (spool_space::block& one : std::views::reverse(blocks_)) space_.release(one);
}

void spool::append(std::string_view bytes) {
  constexpr std::size_t block_size = spool_space::block_size;
  size_ += bytes.size();
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, block_size - tail_.size());
    tail_.reserve(block_size);
    tail_ += part;
    bytes.remove_prefix(part.size());
    if (tail_.size() == block_size) blocks_.push_back(space_.keep(tail_));
  }
}

void spool::seal() {
  if (std::string last = tail_; !last.empty()) blocks_.push_back(space_.keep(last));
  tail_.clear();
  tail_.shrink_to_fit();
}

void spool::read(std::uint64_t offset, std::span<std::byte> room) const {
  constexpr std::size_t block_size = spool_space::block_size;
  while (!room.empty()) {
    const spool_space::block& source = blocks_.at(offset / block_size);
    const std::size_t start = offset % block_size;
    const auto part = room.first(std::min(room.size(), block_size - start));
    if (source.memory.empty()) {
      space_.file_->read(source.offset + start, part);
    } else {
      std::memcpy(part.data(), source.memory.data() + start, part.size());
    }
    offset += part.size();
    room = room.subspan(part.size());
  }
}

}  // namespace tm1flow::stage
