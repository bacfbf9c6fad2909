#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "emulator/model/catalog.hpp"

namespace tm1flow::emulator::model {

/// Groups of committed writes that can be taken back. Safe to use from any thread.
class change_sets {
 public:
  /// The user who began a set, and its id.
  using key = std::pair<std::string, std::string>;

  std::string begin(const std::string& user);
  /// Refuses a set that is unknown or has ended.
  void check_open(const key& id);
  void record(const key& id, cube_change reversal, const sandbox_name& in);
  void end(const key& id);
  void undo(const key& id, database& target);
  std::size_t open_count() const;

 private:
  struct change_set {
    bool is_open = true;
    std::vector<std::pair<cube_change, sandbox_name>> reversals;
  };

  change_set& at(const key& id);

  mutable std::mutex mutex_;
  std::map<key, change_set> sets_;
  std::uint64_t last_id_ = 0;
};

}  // namespace tm1flow::emulator::model
