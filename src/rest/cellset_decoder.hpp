#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rest/cell_locator.hpp"
#include "rest/cellset_parser.hpp"

namespace tm1flow::rest {

/// The `$expand` of a request whose reply `cellset_decoder` reads: cube, axes and cells in one round trip.
std::string cellset_expansion(const query_options& options);
/// The cells alone.
std::string cells_expansion(const query_options& options);

/// Turns a cellset's JSON into batches as it arrives. Its only I/O is spilling tuples.
class cellset_decoder {
 public:
  /// `options` and `aliases` must outlive it. `query_axes` is how many axes the MDX has; zero if unknown.
  cellset_decoder(const query_options& options, const alias_tables& aliases, std::size_t query_axes);

  /// Appends to `batch`, which has its layout as soon as that is known.
  void write(std::string_view json, cell_batch& batch);
  /// Throws if anything is missing. False means that the server sent the cells before the axes: `write` must
  /// now get the reply to a request for the cells alone.
  bool finish();

  /// Empty until known.
  const std::string& id() { return parser_.shape().id; }
  bool has_spilled();
  /// Once the layout is known.
  const cell_locator& locator() const { return *locator_; }
  std::uint64_t repeats() const { return locator_ ? locator_->repeats() : 0; }

 private:
  const query_options& options_;
  const alias_tables& aliases_;
  std::size_t query_axes_;
  cellset_parser parser_;
  std::optional<cell_locator> locator_;
};

}  // namespace tm1flow::rest
