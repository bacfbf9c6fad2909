#pragma once

#include <string>
#include <string_view>

#include <tm1flow/csv.hpp>

#include "base/value.hpp"

namespace tm1flow::text {

char delimiter_of(const csv_format& format);

/// Quoted and guarded as needed.
void append_csv_field(std::string& out, std::string_view text, const csv_format& format);
void append_csv_value(std::string& out, const value& content, const csv_format& format);

/// The text of a field that has been guarded against being run as a formula.
std::string_view unguarded(std::string_view field);

}  // namespace tm1flow::text
