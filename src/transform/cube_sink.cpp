#include "transform/cube_sink.hpp"

#include <algorithm>

#include "text/encoding.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::transform {
namespace {

using model::element_id;
using model::no_element;

/// Set in a looked-up id whose rows need a closer look. `no_element` has it too.
constexpr element_id doubt = 1U << 31;

}  // namespace

cube_sink::cube_sink(const cube_rules& rules, const name_catalog& names, reading& source, slice_bounds bounds,
                     const stage::row_format& format, stage::staged_rows& staged, row_rejecter reject)
    : rules_(rules),
      cube_(rules.cube),
      names_(names),
      source_(source),
      bounds_(std::move(bounds)),
      format_(format),
      staged_(staged),
      reject_(std::move(reject)),
      ids_(cube_.dimensions.size()) {
  batch_.ids.resize(ids_.size());
}

void cube_sink::open(schema columns) {
  input_ = std::move(columns);
  columns_ = rules_.columns_for(input_);
  caster_.emplace(source_, input_);

  std::vector<column> dropped = input_.columns;
  std::erase_if(dropped, [&](const column& one) {
    return one.is_audit || one.is_value() || std::ranges::count(columns_, one.name, &column::name) > 0;
  });
  for (const column& one : dropped) staged_.dropped_columns.push_back(one.name);
  staged_.label = source_.label();
  marker_.emplace(format_, names_, input_, dropped);

  for (const slice_element& element : bounds_.elements) {
    watched_element& watched = watched_.emplace_back(watched_element{&element});
    watched.position = cube_.position_of(element.dimension->name());
    for (const column& one : input_.sources) {
      if (!one.is_value() &&
          text::same_name(text::dimension_of_column(one.name), element.dimension->name())) {
        watched.source = &one.as_names();
      }
    }
  }
}

void cube_sink::look_up(const frame& rows) {
  doubts_.assign(rows.size(), 0);
  for (std::size_t d = 0; d < columns_.size(); ++d) {
    const model::dimension_index& dimension = *cube_.dimensions[d];
    const std::string_view hierarchy = text::hierarchy_of_column(columns_[d].name);
    element_id id = no_element;
    const auto ids = ids_[d].of(*columns_[d].data, [&](std::string_view name) {
      // Names often come in the dimension's order, and a look-up in a large one misses the processor's cache.
      ++id;
      const bool is_next = id < dimension.size() && hierarchy.empty() && dimension.name_of(id) == name &&
                           dimension.is_in_default_hierarchy(id);
      if (!is_next) id = dimension.find(name, hierarchy);
      const auto is_beyond = [&](const fence& one) {
        return one.position == d && (*one.owners)[id] != one.owner;
      };
      const bool is_plain =
          id != no_element && dimension.is_leaf(id) && std::ranges::none_of(bounds_.fences, is_beyond);
      return is_plain ? id : id | doubt;
    });
    const auto codes = rows.codes(*columns_[d].data);
    batch_.ids[d].resize(codes.size());
    element_id* const out = batch_.ids[d].data();
    for (std::size_t row = 0; row < codes.size(); ++row) {
      out[row] = ids[codes[row]];
      doubts_[row] |= out[row];
    }
  }
}

void cube_sink::doubt_rows_outside_slice(const frame& rows) {
  for (watched_element& one : watched_) {
    if (one.source == nullptr) {
      if (one.position) std::ranges::fill(doubts_, doubt);
      continue;
    }
    const auto verdicts = one.is_inside.of(*one.source, [&](std::string_view name) -> std::optional<bool> {
      const auto ids = one.element->dimension->find_all(name);
      if (ids.empty()) return std::nullopt;
      return std::ranges::any_of(
          ids, [&](element_id id) { return std::ranges::binary_search(one.element->inside, id); });
    });
    const auto codes = rows.codes(*one.source);
    for (std::size_t row = 0; row < codes.size(); ++row) {
      doubts_[row] |= verdicts[codes[row]] == true ? 0 : doubt;
    }
  }
}

void cube_sink::accept(frame& rows) {
  if (rows.size() == 0) return;
  look_up(rows);
  doubt_rows_outside_slice(rows);
  caster_->start_frame();
  batch_.values.resize(rows.size());
  kept_.resize(rows.size());
  std::size_t kept = 0;
  const element_id* const measures = batch_.ids.back().data();
  for (code row = 0; row < rows.size(); ++row) {
    if ((doubts_[row] & doubt) != 0 && !(settle_elements(rows, row) && is_within_bounds(rows, row))) continue;
    if (double number = 0; !cube_.holds_text(measures[row]) && caster_->cast_to_number(rows, row, number)) {
      batch_.values[row] = value::of(number);
    } else if (!settle_value(rows, row)) {
      continue;
    }
    kept_[kept++] = row;
  }
  kept_.resize(kept);
  // The slice is lost, and reading goes on only to find more to report.
  if (source_.bad_rows() > 0) return;
  marker_->mark(rows, batch_);
  staged_.add(batch_, kept_);
}

void cube_sink::close() {
  source_.check();
  staged_.seal();
}

bool cube_sink::is_usable(std::size_t dimension, std::size_t row) const {
  const element_id id = batch_.ids[dimension][row];
  if (id == no_element) return false;
  const element_id measure = batch_.ids.back()[row];
  return cube_.dimensions[dimension]->is_leaf(id) ||
         (measure != no_element && cube_.stores_on_consolidations(measure));
}

bool cube_sink::settle_elements(frame& rows, std::size_t row) {
  for (auto& ids : batch_.ids) ids[row] = ids[row] == no_element ? no_element : ids[row] & ~doubt;
  fell_back_.assign(columns_.size(), false);
  std::optional<std::size_t> rejecting;
  // The measure first, since it decides whether a consolidation can be written.
  for (std::size_t d = columns_.size(); d-- > 0;) {
    if (is_usable(d, row)) continue;
    const cube_rules::dimension_rule& rule = rules_.dimensions[d];
    // A name in another encoding is not missing, and must not be passed over as if it were.
    const bool is_readable = text::is_utf8(rows.value_of(*columns_[d].data, row).text);
    if (rule.fallback != no_element && is_readable) {
      batch_.ids[d][row] = rule.fallback;
      fell_back_[d] = true;
    } else if (rule.rejects && is_readable) {
      rejecting = d;
    } else {
      return fail(rows, row, [&] { return explain_missing(rows, d, row, true); });
    }
  }
  if (rejecting) reject(rows, *rejecting, row);
  return !rejecting;
}

bool cube_sink::is_within_bounds(const frame& rows, std::size_t row) {
  const auto outside = [&](std::string_view dimension, std::string_view element, const std::string& slice) {
    return fail(rows, row, [&] {
      return "column " + text::quote(dimension) + ": " + text::quote(element) + " is outside the slice" +
             slice;
    });
  };
  for (watched_element& one : watched_) {
    const model::dimension_index& dimension = *one.element->dimension;
    // A name that the dimension does not have is judged by what the mapping makes of it.
    const auto verdict =
        one.source != nullptr ? one.is_inside.at(rows.codes(*one.source)[row]) : std::nullopt;
    if (verdict == false) {
      return outside(dimension.name(), rows.value_of(*one.source, row).text,
                     ' ' + text::quote(one.element->name));
    }
    if (verdict || !one.position || fell_back_[*one.position]) continue;
    const element_id id = batch_.ids[*one.position][row];
    if (!std::ranges::binary_search(one.element->inside, id)) {
      return outside(dimension.name(), dimension.name_of(id), ' ' + text::quote(one.element->name));
    }
  }
  for (const fence& one : bounds_.fences) {
    const model::dimension_index& dimension = *cube_.dimensions[one.position];
    const element_id id = batch_.ids[one.position][row];
    if ((*one.owners)[id] != one.owner) return outside(dimension.name(), dimension.name_of(id), "");
  }
  return true;
}

bool cube_sink::settle_value(frame& rows, std::size_t row) {
  const bool to_text = cube_.holds_text(batch_.ids.back()[row]);
  value& content = batch_.values[row];
  if (!caster_->cast(rows, row, to_text, content)) {
    return fail(rows, row, [&] { return caster_->explain(rows, row, to_text); });
  }
  if (content.kind != cell_kind::text || !check_text) return true;
  const std::string obstacle = check_text(content.text);
  return obstacle.empty() || fail(rows, row, [&] { return "column 'Value': " + obstacle; });
}

std::string cube_sink::explain_missing(const frame& rows, std::size_t d, std::size_t row,
                                       bool with_hint) const {
  const model::dimension_index& dimension = *cube_.dimensions[d];
  const std::string_view name = rows.value_of(*columns_[d].data, row).text;
  const std::string start = "column " + text::quote(columns_[d].name) + ": ";
  if (!text::is_utf8(name)) return start + "the name is not valid UTF-8; save the file as UTF-8";
  if (name.empty()) {
    return start + (columns_[d].data->may_be_unmapped ? "no row of a mapping table gave it an element"
                                                      : "it is empty");
  }
  if (batch_.ids[d][row] != no_element) {
    return start + text::quote(name) + " is a consolidation, and cannot hold a number";
  }
  return start + "the dimension " + text::quote(dimension.name()) + " has no element " + text::quote(name) +
         (with_hint ? dimension.suggestion_for(name) : "");
}

void cube_sink::reject(frame& rows, std::size_t dimension, std::size_t row) {
  std::vector<std::string> elements;
  elements.reserve(columns_.size());
  for (const column& one : columns_) elements.emplace_back(rows.value_of(*one.data, row).text);
  const element_id measure = batch_.ids.back()[row];
  value content;
  caster_->cast(rows, row, measure != no_element && cube_.holds_text(measure), content);
  rejected_.add(content.number);
  reject_(elements, content, explain_missing(rows, dimension, row, false),
          source_.place_of(input_, rows, row));
}

bool cube_sink::fail(const frame& rows, std::size_t row, const std::function<std::string()>& cause) {
  source_.note_bad_row([&] { return source_.place_of(input_, rows, row) + ", " + cause(); });
  return false;
}

}  // namespace tm1flow::transform
