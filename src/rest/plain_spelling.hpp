#pragma once

#include <string_view>

#include "rest/cellset_parser.hpp"

// Nearly all of a cellset is cells and tuples in one spelling, which can be matched several times faster than
// it can be parsed. These take as many such items as `json` starts with, each with its comma, and stop at
// anything else: text cells, errors, names beyond plain ASCII and other spellings are the JSON parser's.
namespace tm1flow::rest {

void read_plain_cells(std::string_view& json, raw_cells& into);
void read_plain_tuples(std::string_view& json, cellset_axis& into);

}  // namespace tm1flow::rest
