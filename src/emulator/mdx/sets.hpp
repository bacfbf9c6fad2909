#pragma once

#include <string_view>

#include "emulator/mdx/names.hpp"
#include "emulator/mdx/parser.hpp"
#include "emulator/mdx/tuple_set.hpp"

namespace tm1flow::emulator::mdx {

/// Evaluates a set expression. A member or a tuple counts as a set of one.
tuple_set evaluate_set(const expression& source, name_resolver& names);
tuple_list evaluate_text(std::string_view source, name_resolver& names);
tuple_list evaluate_subset(const model::subset& source, name_resolver& names);

}  // namespace tm1flow::emulator::mdx
