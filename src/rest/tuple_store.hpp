#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "os/system.hpp"

namespace tm1flow::rest {

/// Proves in passing that a crossjoin, thinned or not, has no repeats: tuples that share their first members
/// come in one run, and within a run the next member never returns to an earlier value.
class crossjoin_order {
 public:
  /// After a false, it proves nothing more.
  bool is_surely_new(std::span<const std::uint32_t> tuple);

 private:
  struct place {
    std::uint32_t member = 0;
    /// The tuple, counted from 1, with which the members before this place last changed.
    std::uint32_t run = 1;
    /// By member, the last run that held it.
    std::vector<std::uint32_t> last_runs;
  };

  std::vector<place> places_;
  std::uint32_t tuples_ = 0;
};

/// The tuples of one axis as member codes, in memory up to a budget and in a scratch file beyond it.
class tuple_store {
 public:
  tuple_store(std::size_t memory_budget, std::filesystem::path spill_directory);

  /// All tuples have the same width, which is not zero.
  void add(std::span<const std::uint32_t> tuple);
  /// Ends adding, and finds the tuples that repeat an earlier one.
  void seal();

  std::size_t size() const { return size_; }
  std::size_t width() const { return width_; }
  bool has_spilled() const { return file_ != nullptr; }
  bool is_repeat(std::size_t index) const { return !repeats_.empty() && repeats_[index]; }

  /// Valid until the next call. Fastest in ascending order.
  std::span<const std::uint32_t> operator[](std::size_t index) {
    if (index < window_start_ || (index - window_start_) * width_ >= codes_.size()) load_window(index);
    return {codes_.data() + (index - window_start_) * width_, width_};
  }

 private:
  void spill();
  void load_window(std::size_t index);
  void find_spilled_repeats();
  void mark_repeat(std::size_t index);

  std::size_t budget_;
  std::filesystem::path directory_;
  std::size_t size_ = 0;
  std::size_t width_ = 0;
  /// While adding, the tuples not yet spilled. After that, a window on all of them.
  std::vector<std::uint32_t> codes_;
  std::size_t window_start_ = 0;
  std::unique_ptr<os::scratch_file> file_;
  crossjoin_order order_;
  bool surely_distinct_ = true;
  std::vector<bool> repeats_;
};

}  // namespace tm1flow::rest
