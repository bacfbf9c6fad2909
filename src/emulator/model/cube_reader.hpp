#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "emulator/model/catalog.hpp"

namespace tm1flow::emulator::model {

/// An element, and the position of its dimension in a cube.
struct coordinate {
  const model::element* element = nullptr;
  std::size_t position = 0;
};

/// At least one coordinate for each dimension of a cube; several if they come from different hierarchies.
using point = std::span<const coordinate>;

/// `base` with each dimension that `changes` names moved to those elements.
std::vector<coordinate> moved(point base, point changes);

struct cell {
  enum class state : std::uint8_t { null, data, error };

  double number = 0;
  /// Set for every string cell, even an empty one.
  const std::string* text = nullptr;
  state status = state::null;
  bool consolidated = false;
  bool rule_derived = false;
  bool writable = false;
};

/// Works out the cells of one cube: stored, consolidated or rule-derived. It caches, so each thread needs
/// its own copy. The catalog must outlive it.
class cube_reader {
 public:
  /// Refuses rules that name unknown or ambiguous elements.
  cube_reader(const catalog& objects, const cube& source);

  cell read(point at) { return read(at, 0); }

  /// Whether a rule covers a numeric leaf cell, and so hides what is stored there.
  bool is_rule_cell(address at) const { return rule_at(at) != nullptr; }
  bool has_rules() const { return !rules_.empty(); }

  /// Where a value for a cell is stored, and whether it is text. Refuses a cell that cannot be written.
  std::pair<address, bool> writable_address(point at);

 private:
  struct bound_rule {
    const rule* source;
    std::vector<coordinate> area;
    /// One for each step of the formula.
    std::vector<std::vector<coordinate>> references;
  };
  struct location {
    bool consolidated = false;
    bool is_text = false;
    /// Two hierarchies of one dimension have no leaf in common here.
    bool contradictory = false;
  };

  location locate(point at);
  void reconcile_hierarchies(point at, location& found);
  cell read(point at, std::size_t depth);
  const bound_rule* rule_at(address at) const;
  cell calculate(const bound_rule& applied, point at, std::size_t depth);
  cell consolidate(point at);
  const weighted_leaves& leaves(const element& top);

  const cube* cube_;
  std::vector<bound_rule> rules_;
  std::vector<slot> address_;
  std::unordered_map<const element*, weighted_leaves> leaves_;
};

}  // namespace tm1flow::emulator::model
