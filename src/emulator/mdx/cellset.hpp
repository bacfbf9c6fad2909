#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tm1flow/emulator.hpp>

#include "emulator/mdx/names.hpp"
#include "emulator/model/catalog.hpp"
#include "emulator/model/cube_reader.hpp"

namespace tm1flow::emulator::mdx {

/// The attributes that a `PROPERTIES` clause asks for.
using attribute_choice = std::vector<std::pair<const model::hierarchy*, std::string>>;

/// The tuples of one axis, found by arithmetic rather than listed.
struct axis {
  struct column {
    const model::hierarchy* hierarchy;
    std::size_t factor;
    std::size_t offset;
    /// How many tuples of the cross product pass before this column's factor moves on.
    std::uint64_t stride;
    std::uint64_t factor_size;
    /// Of the column's dimension in the cube. None for `Sandboxes`, or without a cube.
    std::optional<std::size_t> position = {};
  };

  axis(std::shared_ptr<const model::catalog> snapshot, std::uint64_t number, tuple_set set);

  std::uint64_t cardinality() const { return kept ? kept->size() : product_size; }
  /// A tuple's place in the cross product.
  std::uint64_t product_index(std::uint64_t tuple) const { return kept ? (*kept)[tuple] : tuple; }
  const member& member_at(std::uint64_t index_in_product, const column& in) const {
    const tuple_list& factor = factors[in.factor];
    return factor.members[index_in_product / in.stride % in.factor_size * factor.columns.size() + in.offset];
  }

  std::shared_ptr<const model::catalog> objects;
  std::uint64_t ordinal;
  tuple_set factors;
  std::vector<column> columns;
  std::uint64_t product_size = 0;
  /// What `NON EMPTY` left of the cross product, if it removed anything.
  std::optional<std::vector<std::uint64_t>> kept;
  /// Without a choice, members show every attribute.
  std::optional<attribute_choice> attributes;
};

/// `WITH MEMBER`: a constant, or a cell of some cube.
struct calculation {
  std::string name;
  cell_value constant = {};
  const model::cube* cube = nullptr;
  /// The default member of each dimension of `cube`.
  std::vector<model::coordinate> defaults = {};
  /// The members that the reference names. Other dimensions follow the cell that is being read.
  std::vector<model::coordinate> named = {};
};

/// A query's result over a snapshot of the model. Cells are worked out when they are read.
struct cellset {
  std::string id;
  std::shared_ptr<const model::catalog> objects;
  const model::cube* cube = nullptr;
  /// The slicer, if there is one, comes last.
  std::vector<axis> axes;
  /// A deque, because members point at these names.
  std::deque<calculation> calculations;
  std::uint64_t cell_count = 0;
};

/// Nothing for `Sandboxes`. Refuses any other dimension that the cube lacks.
std::optional<std::size_t> position_in(const model::cube& cube, const model::hierarchy& of,
                                       const model::catalog& objects);

/// The cube that a statement reads.
const model::cube& cube_of(const select_statement& statement, const model::catalog& objects);

std::shared_ptr<const cellset> execute(const select_statement& statement,
                                       const std::shared_ptr<const model::catalog>& objects,
                                       const asker& who);

std::shared_ptr<const axis> execute_set(const expression& set, std::uint64_t ordinal,
                                        const std::shared_ptr<const model::catalog>& objects,
                                        const asker& who);

}  // namespace tm1flow::emulator::mdx
