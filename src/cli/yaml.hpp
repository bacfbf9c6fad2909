#pragma once

#include <string>

#include <boost/json/value.hpp>

namespace tm1flow::cli {

/// A YAML or JSON document with every scalar as text, so that `007` and `no` stay as they were typed. Throws
/// `errc::invalid_argument` with the line.
boost::json::value parse_yaml(const std::string& text);

}  // namespace tm1flow::cli
