#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tm1flow::emulator::model {

/// `'element'` or `'dimension':'element'`.
struct rule_name {
  std::string dimension;
  std::string element;
};

enum class rule_operation : std::uint8_t {
  constant,
  reference,
  add,
  subtract,
  multiply,
  divide,
  safe_divide
};

/// `[area] = N: formula;`
struct rule {
  struct step {
    rule_operation operation;
    double constant = 0;
    std::vector<rule_name> reference = {};
  };
  std::vector<rule_name> area;
  /// In postfix order.
  std::vector<step> formula;
};

std::vector<rule> parse_rules(std::string_view source);

}  // namespace tm1flow::emulator::model
