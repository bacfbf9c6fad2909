#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include <boost/unordered/unordered_flat_set.hpp>

#include "emulator/model/cube_reader.hpp"

namespace tm1flow::emulator::model {

/// Collects one transaction's writes to one cube, and reads the cube as if they had been made.
class cube_writer {
 public:
  cube_writer(std::shared_ptr<const catalog> objects, const cube& target);
  cube_writer(const cube_writer&) = delete;
  cube_writer& operator=(const cube_writer&) = delete;

  const cube& target() const { return *original_; }
  placement place(point at) { return reader_.place(at); }
  cell read(point at);
  /// Refuses a cell that cannot be written, a value of the other type, and an alias that is taken.
  void write(point at, const stored& content);
  /// Empties a cell that is known to be a stored one.
  void erase(address at, bool is_text);
  void clear();

  /// The cube's cells with every write so far.
  const cell_store& cells();
  cube_change change() const { return {original_->name, original_->id, changes_, clears_}; }
  /// The change that takes the writes back.
  cube_change reversal() const;

 private:
  /// Compares writes, given by their index, by their address.
  struct by_address {
    using is_transparent = void;

    address of(address at) const { return at; }
    address of(std::size_t index) const { return owner->changes_->at(index); }
    std::size_t operator()(const auto& key) const {
      return boost::hash_range(of(key).begin(), of(key).end());
    }
    bool operator()(const auto& a, const auto& b) const { return std::ranges::equal(of(a), of(b)); }

    const cube_writer* owner;
  };

  stored latest(address at, bool is_text);
  void claim_alias(point at, const std::string& alias);

  std::shared_ptr<const catalog> objects_;
  const cube* original_;
  cube draft_;
  cube_reader reader_;
  std::shared_ptr<cell_changes> changes_;
  bool clears_ = false;
  // A loader that only writes pays for neither of these.
  std::size_t applied_to_draft_ = 0;
  std::size_t indexed_ = 0;
  boost::unordered_flat_set<std::size_t, by_address, by_address> last_writes_{0, by_address{this},
                                                                              by_address{this}};
  /// The elements that have had a name or alias, by its folded form. Made when the first alias is written.
  std::multimap<std::string, const element*> names_;
};

}  // namespace tm1flow::emulator::model
