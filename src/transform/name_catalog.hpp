#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "model/dimension_index.hpp"

namespace tm1flow::transform {

/// Compares the names of one column as TM1 would: without case and spaces, and through aliases.
class name_matcher {
 public:
  name_matcher(const model::dimension_index* source, const model::dimension_index* target,
               std::string_view hierarchy)
      : source_(source), target_(target), hierarchy_(hierarchy) {}

  /// Equal for two names of one element.
  std::string key_of(std::string_view name) const;
  /// Whether the column is a dimension, and neither server has that element in it.
  bool is_unknown(std::string_view name) const;
  /// For names that the source server gave, which no alias of the target can make one.
  name_matcher for_source() const { return {source_, nullptr, hierarchy_}; }
  /// In the source's dimension.
  model::element_id source_id_of(std::string_view name) const;

 private:
  const model::dimension_index* source_;
  const model::dimension_index* target_;
  std::string hierarchy_;
};

/// The dimensions that a job's columns may stand for.
class name_catalog {
 public:
  void add_source(const model::dimension_ptr& dimension);
  void add_target(const model::dimension_ptr& dimension);

  name_matcher matcher_for(std::string_view column) const;
  /// Null if there is none.
  model::dimension_ptr source(std::string_view dimension) const;

 private:
  std::map<std::string, std::pair<model::dimension_ptr, model::dimension_ptr>> dimensions_;
};

}  // namespace tm1flow::transform
