#include "rest/cellset_decoder.hpp"

#include <algorithm>

namespace tm1flow::rest {
namespace {

std::string cell_filter(const query_options& options) {
  std::string filter;
  const auto require = [&](std::string_view condition) {
    filter.append(filter.empty() ? "" : " and ").append(condition);
  };
  // A cell in error (status 2) can look empty, and must not be filtered out with the empty ones.
  if (options.skip_zeros) require("((Value ne 0 and Value ne null and Value ne '') or Status eq 2)");
  if (options.skip_consolidated_cells) require("Consolidated eq false");
  if (options.skip_rule_derived_cells) require("RuleDerived eq false");
  return filter;
}

}  // namespace

std::string cells_expansion(const query_options& options) {
  std::string cells = "Cells($select=Ordinal,Status,Value";
  // 11.8 can get RuleDerived wrong unless Updateable and Value are selected with it.
  if (options.skip_rule_derived_cells) cells += ",Updateable,RuleDerived";
  if (options.skip_consolidated_cells) cells += ",Consolidated";
  if (const std::string filter = cell_filter(options); !filter.empty()) cells += ";$filter=" + filter;
  return cells + ')';
}

std::string cellset_expansion(const query_options& options) {
  return "Cube($select=Name;$expand=Dimensions($select=Name)),"
         "Axes($expand=Hierarchies($select=Name;$expand=Dimension($select=Name)),"
         "Tuples($expand=Members($select=Name;$expand=Element($select=Name,Type))))," +
         cells_expansion(options);
}

cellset_decoder::cellset_decoder(const query_options& options, const alias_tables& aliases,
                                 std::size_t query_axes)
    : options_(options), aliases_(aliases), query_axes_(query_axes), parser_(options) {}

void cellset_decoder::write(std::string_view json, cell_batch& batch) {
  parser_.write(json);
  if (!locator_ && parser_.has_shape()) locator_.emplace(parser_.shape(), aliases_, query_axes_);
  if (locator_) locator_->locate(parser_.cells(), options_.skip_zeros, batch);
}

bool cellset_decoder::has_spilled() {
  return std::ranges::any_of(parser_.shape().axes,
                             [](const cellset_axis& axis) { return axis.tuples.has_spilled(); });
}

bool cellset_decoder::finish() {
  parser_.finish();
  if (parser_.missed_cells()) {
    parser_.restart();
    return false;
  }
  if (cell_filter(options_).empty()) locator_->check_complete();
  return true;
}

}  // namespace tm1flow::rest
