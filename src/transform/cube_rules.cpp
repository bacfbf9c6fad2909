#include "transform/cube_rules.hpp"

#include "base/failure.hpp"
#include "text/encoding.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace tm1flow::transform {

cube_rules::cube_rules(const model::cube_model& target, const target_options& options)
    : cube(target), dimensions(target.dimensions.size()) {
  std::vector<bool> checked(dimensions.size(),
                            options.check_missing_elements && options.dimensions_to_check.empty());
  for (const std::string& name : options.dimensions_to_check) {
    checked[checking("dimensions_to_check", [&] { return cube.require(name); })] = true;
  }
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    dimensions[d].rejects = checked[d] && !options.raise_error_if_missing_found;
  }
  for (const auto& pair : options.fallback_elements) {
    checking("fallback_elements", [&] {
      const std::size_t d = cube.require(pair.first);
      const model::element_id id = cube.dimensions[d]->find(pair.second);
      if (id == model::no_element || !cube.dimensions[d]->is_leaf(id)) {
        refuse(text::quote(pair.first) + " has no leaf " + text::quote(pair.second));
      }
      if (checked[d] || options.dimensions_to_check.empty()) dimensions[d].fallback = id;
    });
  }
}

std::vector<column> cube_rules::columns_for(const schema& columns) const {
  std::vector<column> found;
  found.reserve(cube.dimensions.size());
  for (const model::dimension_ptr& dimension : cube.dimensions) {
    found.push_back(columns.for_dimension(
        dimension->name(), "the cube " + text::quote(cube.name) + " needs a column for each dimension"));
    found.back().as_names();
  }
  return found;
}

value_caster::value_caster(reading& source, const schema& columns)
    : source_(source),
      headers_(columns.value_headers),
      content_(columns.at(value_column, "the values need a column, which an unpivot step can make of several")
                   .as_values()) {}

bool value_caster::cast(frame& rows, std::size_t row, bool to_text, value& result) {
  if (double number = 0; !to_text && cast_to_number(rows, row, number)) {
    result = value::of(number);
    return true;
  }
  const value given = rows.value_of(content_, row);
  if (given.kind == cell_kind::empty || (!to_text && text::trim(given.text).empty())) {
    result = {};
    return true;
  }
  result = value::of(given.text.empty() ? texts_.emplace_back(text::number_text(given.number)) : given.text);
  return to_text && text::is_utf8(result.text);
}

std::string value_caster::explain(const frame& rows, std::size_t row, bool to_text) const {
  const std::string name =
      text::quote(headers_ != nullptr ? rows.value_of(*headers_, row).text : value_column);
  if (to_text) return "column " + name + ": the text is not valid UTF-8; save the file as UTF-8";
  return "column " + name + ": " + source_.explain_bad_number(rows.value_of(content_, row).text);
}

}  // namespace tm1flow::transform
