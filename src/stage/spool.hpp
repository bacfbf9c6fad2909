#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/system.hpp"

namespace tm1flow::stage {

/// The room that all spools of a job share: memory up to a budget, then one scratch file. Any thread may use
/// it.
class spool_space {
 public:
  spool_space(std::size_t memory_budget, std::filesystem::path directory)
      : budget_(memory_budget), free_memory_(memory_budget), directory_(std::move(directory)) {}

  std::size_t budget() const { return budget_; }

 private:
  friend class spool;
  static constexpr std::size_t block_size = 64 << 10;

  struct block {
    /// Empty if the block is in the file.
    std::string memory;
    std::uint64_t offset = 0;
  };

  /// Leaves `bytes` empty, and perhaps with room for a block.
  block keep(std::string& bytes);
  void release(block& one);

  std::size_t budget_;
  std::mutex mutex_;
  std::mutex writing_;
  std::size_t free_memory_;
  std::filesystem::path directory_;
  std::optional<os::scratch_file> file_;
  std::uint64_t file_size_ = 0;
  std::vector<std::uint64_t> free_offsets_;
  /// Within the budget. Fresh memory costs a page fault for every 4 KB, which is more than filling it.
  std::vector<std::string> spare_blocks_;
};

/// Bytes that are appended, sealed and then read. Every member but the destructor may block.
class spool {
 public:
  explicit spool(spool_space& space) : space_(space) {}
  spool(const spool&) = delete;
  spool& operator=(const spool&) = delete;
  ~spool();

  void append(std::string_view bytes);
  template <class Item>
  void append_items(std::span<Item> items) {
    append({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  }
  void seal();

  std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, std::span<std::byte> room) const;
  template <class Item>
  void read_items(std::uint64_t offset, std::span<Item> room) const {
    read(offset, std::as_writable_bytes(room));
  }

 private:
  spool_space& space_;
  std::vector<spool_space::block> blocks_;
  std::string tail_;
  std::uint64_t size_ = 0;
};

}  // namespace tm1flow::stage
