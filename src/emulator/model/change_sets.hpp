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
  std::string begin();
  /// Refuses a set that is unknown or has ended.
  void check_open(const std::string& id);
  void record(const std::string& id, cube_change reversal, const sandbox_name& in);
  void end(const std::string& id);
  void undo(const std::string& id, database& target);
  std::size_t open_count() const;

 private:
  struct change_set {
    bool is_open = true;
    std::vector<std::pair<cube_change, sandbox_name>> reversals;
  };

  change_set& at(const std::string& id);

  mutable std::mutex mutex_;
  std::map<std::string, change_set> sets_;
  std::uint64_t last_id_ = 0;
};

}  // namespace tm1flow::emulator::model
