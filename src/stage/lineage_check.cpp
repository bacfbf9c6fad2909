#include "stage/lineage_check.hpp"

#include <set>

#include "text/wording.hpp"

namespace tm1flow::stage {

void lineage_check::add(const std::uint64_t* row) {
  for (std::size_t i = 0; i < format_.lineage().size(); ++i) {
    elements_.push_back(
        static_cast<element_id>(row[format_.lineage_word() + i / 2] >> (i % 2 == 0 ? 0 : 32)));
  }
}

std::optional<lineage_check::choices> lineage_check::related_elements() const {
  const auto& dimensions = format_.lineage();
  const std::size_t width = dimensions.size();
  choices found;
  bool any = false;
  for (std::size_t d = 0; d < width; ++d) {
    bool has_total = false;
    bool differ = false;
    for (std::size_t i = d; i < elements_.size(); i += width) {
      has_total = has_total || (elements_[i] != model::no_element && !dimensions[d]->is_leaf(elements_[i]));
      differ = differ || elements_[i] != elements_[d];
    }
    if (!has_total || !differ) continue;
    found.resize(width);
    for (std::size_t i = d; i < elements_.size(); i += width) {
      found[d].try_emplace(elements_[i], 1, elements_[i]);
    }
    found[d].erase(model::no_element);
    for (auto& entry : found[d]) {
      for (const element_id above : dimensions[d]->ancestors(entry.first)) {
        if (found[d].contains(above)) entry.second.push_back(above);
      }
      any = any || entry.second.size() > 1;
    }
  }
  return any ? std::optional(std::move(found)) : std::nullopt;
}

std::string lineage_check::find_double_count() const {
  const auto related = related_elements();
  if (!related) return {};
  const std::size_t width = format_.lineage().size();
  std::set<tuple> rows;
  for (std::size_t i = 0; i < elements_.size(); i += width) {
    rows.emplace(&elements_[i], &elements_[i] + width);
  }

  for (const tuple& part : rows) {
    // Counts through every tuple at or above `part`.
    tuple total = part;
    std::vector<std::size_t> picks(width);
    for (std::size_t d = 0; d < width;) {
      const auto options = (*related)[d].find(part[d]);
      if (options == (*related)[d].end() || ++picks[d] == options->second.size()) {
        picks[d] = 0;
        total[d] = part[d];
        ++d;
        continue;
      }
      total[d] = options->second[picks[d]];
      if (rows.contains(total)) {
        const model::dimension_index& dimension = *format_.lineage()[d];
        return text::quote(dimension.full_name_of(total[d])) + " of " + text::quote(dimension.name()) +
               " and its own descendant " + text::quote(dimension.full_name_of(part[d]));
      }
      d = 0;
    }
  }
  return {};
}

}  // namespace tm1flow::stage
