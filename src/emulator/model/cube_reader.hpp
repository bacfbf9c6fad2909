#pragma once

#include <cstddef>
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

/// Where a cell's value is stored.
struct placement {
  address at;
  bool is_text = false;
  /// Why the cell cannot be written, or null.
  const char* obstacle = nullptr;
};

/// Works out the cells of one cube: stored, consolidated or rule-derived. It caches, so each thread needs
/// its own copy. The catalog must outlive it.
class cube_reader {
 public:
  /// Refuses rules that name unknown or ambiguous elements.
  cube_reader(const catalog& objects, const cube& source);

  cell read(point at) { return read(at, 0); }

  /// Valid until the next call of any member.
  placement place(point at);
  /// Visits the cells of an area that count as filled: those stored and not hidden by a rule, and the
  /// results of rules if they are fed. An error is a number that is not finite.
  void visit_filled(area within, const cell_store::visitor& receive) { visit_filled(within, receive, 0); }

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
  cell consolidate(point at, std::size_t depth);
  void visit_filled(area within, const cell_store::visitor& receive, std::size_t depth);
  /// Stops at an error, and says whether it got through.
  bool visit_rule_cells(const bound_rule& applied, area within, const cell_store::visitor& receive,
                        std::size_t depth);
  const element* numeric_leaf(std::size_t position, slot which);
  const weighted_leaves& leaves(const element& top);

  const catalog* objects_;
  const cube* cube_;
  std::vector<bound_rule> rules_;
  std::vector<slot> address_;
  std::size_t rule_steps_ = 0;
  std::unordered_map<const element*, weighted_leaves> leaves_;
  /// For each dimension, by slot.
  std::vector<std::vector<const element*>> numeric_leaves_;
};

}  // namespace tm1flow::emulator::model
