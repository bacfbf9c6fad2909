#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "emulator/odata/schema.hpp"
#include "emulator/odata/url.hpp"

namespace tm1flow::emulator::odata {

struct filter_function;

/// A `$filter` with its names looked up. The expression must outlive it.
class filter {
 public:
  filter(const filter_expression& source, const entity_type& type);

  bool accepts(const entity& candidate) const;
  /// For `$orderby`.
  bool ranks_before(const entity& a, const entity& b) const;

 private:
  void bind_path(const property_path& path, const entity_type& type);
  value evaluate(const entity& candidate, std::string& kept) const;
  value read_path(entity from, std::string& kept) const;
  value call(const entity& candidate, std::string& kept) const;

  filter_expression::kind what_;
  value literal_;
  std::vector<const navigation*> steps_;
  const property* property_ = nullptr;
  /// The part of a complex property.
  std::string_view part_;
  const filter_function* function_ = nullptr;
  std::vector<filter> operands_;
};

}  // namespace tm1flow::emulator::odata
