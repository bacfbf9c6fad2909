#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tm1flow::text {

struct named_member {
  std::string dimension;
  std::string hierarchy;
  std::string element;
  /// As the MDX spells it.
  std::string mdx;
};

/// The qualified names that stand where only a member or a set can. Names that could be a hierarchy, a level
/// or an attribute are left out, and so are those that the query defines or allows to be missing.
std::vector<named_member> named_members(std::string_view mdx);

}  // namespace tm1flow::text
