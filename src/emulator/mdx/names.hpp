#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <tm1flow/emulator.hpp>

#include "emulator/mdx/parser.hpp"
#include "emulator/mdx/tuple_set.hpp"
#include "emulator/model/catalog.hpp"

namespace tm1flow::emulator::mdx {

/// Finds what the names in one statement stand for.
class name_resolver {
 public:
  /// A member named without its dimension is sought in `cube`, if there is one.
  name_resolver(const model::catalog& objects, const options& settings, const model::cube* cube)
      : objects_(objects), settings_(settings), cube_(cube) {}

  /// `[dimension]` or `[dimension].[hierarchy]`.
  const model::hierarchy& hierarchy(std::span<const std::string> parts) const;
  /// The hierarchy named by all but the last part of a name.
  const model::hierarchy& owner(const expression& name) const;
  /// One member, or none if it is unknown and the settings say to ignore that.
  tuple_list members(const expression& name);

  /// Makes a calculated member known. `name` must outlive the sets that hold it.
  void define(const model::hierarchy& in, const std::string& name);

 private:
  tuple_list unqualified(const std::string& name);
  std::optional<member> find(const model::hierarchy& in, std::string_view name);
  std::optional<member> find_by_ancestry(const model::hierarchy& in, std::string_view path);
  std::optional<member> find_element(const model::hierarchy& in, std::string_view name);

  const model::catalog& objects_;
  const options& settings_;
  const model::cube* cube_;
  std::vector<std::pair<const model::hierarchy*, const std::string*>> calculated_;
  std::unordered_map<const model::hierarchy*, std::unordered_map<std::string, member>> aliases_;
};

}  // namespace tm1flow::emulator::mdx
