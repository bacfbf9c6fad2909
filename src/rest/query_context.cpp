#include "rest/query_context.hpp"

#include <algorithm>
#include <stop_token>

#include "rest/query_reader.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::rest {
namespace {

using alias_table = alias_tables::mapped_type;

class alias_sink final : public cell_sink {
 public:
  bool accept(cell_batch& batch) override {
    for (std::size_t row = 0; row < batch.size(); ++row) {
      if (!batch.text(row).empty()) {
        table.insert_or_assign(std::string(batch.element(row, 0)), batch.text(row));
      }
    }
    batch.clear();
    return true;
  }

  alias_table table;
};

awaitable<alias_table> fetch_aliases(service tm1, std::string column, std::string attribute,
                                     std::stop_token stop) {
  // Dimension and hierarchy names cannot hold a colon.
  const std::string dimension = column.substr(0, column.find(':'));
  const std::string hierarchy = column.substr(column.find(':') + 1);
  const auto attributes = co_await list_attributes(tm1, dimension, hierarchy, stop);
  std::vector<std::string> known;
  for (const rest::attribute& one : attributes) {
    if (one.is_alias) known.push_back(one.name);
  }
  // Other attributes need not be unique, so two elements could turn into one.
  if (std::ranges::none_of(known, [&](const std::string& one) { return text::same_name(one, attribute); })) {
    throw error(errc::unknown_name, "aliases: " + text::quote(column) + " has no alias " +
                                        text::quote(attribute) + ". It has " +
                                        (known.empty() ? "none" : text::quote_all(known)));
  }

  const std::string cube = text::mdx_name("}ElementAttributes_" + dimension);
  const std::string mdx = "SELECT {" + cube + '.' + text::mdx_name(attribute) + "} ON 0, {TM1SubsetAll(" +
                          text::mdx_name(dimension) + '.' + text::mdx_name(hierarchy) + ")} ON 1 FROM " +
                          cube;
  const query_options every_cell;
  query_context plain(tm1, every_cell);
  alias_sink sink;
  co_await read_repeatably(plain, mdx, [&]() -> cell_sink& { return sink; }, stop);
  co_return std::move(sink.table);
}

// NON EMPTY goes by the values stored in leaves. It can miss those of rules, and text stored on a
// consolidation.
awaitable<bool> non_empty_loses_nothing(model_cache& model, std::string cube, bool wants_consolidations,
                                        std::stop_token stop) {
  const user_rights rights = co_await model.rights(stop);
  if (!rights.sees_rules) co_return false;
  const cube_facts facts = co_await describe_cube(model.tm1(), cube, stop);
  if (facts.shows_rules) co_return false;
  if (!wants_consolidations) co_return true;
  const bool holds_text = co_await has_string_elements(model.tm1(), facts.dimensions.back(), stop);
  co_return !holds_text;
}

}  // namespace

query_context::query_context(service tm1, const query_options& options)
    : tm1_(tm1), options_(options), names_(tm1), model_(std::make_shared<model_cache>(tm1)) {}

awaitable<void> query_context::load_aliases(std::stop_token stop) {
  for (const auto& wanted : options_.aliases) {
    auto table = co_await fetch_aliases(tm1_, wanted.first, wanted.second, stop);
    aliases_[wanted.first] = std::move(table);
  }
}

awaitable<bool> query_context::may_suppress_empty(const text::mdx_outline& outline, std::stop_token stop) {
  // The values of calculated members and control cubes are not stored either.
  if (!options_.skip_zeros || outline.has_with_clause || outline.cube.empty() ||
      outline.cube.starts_with('}')) {
    co_return false;
  }
  const auto turn = co_await asking_about_cube_.acquire(stop);
  if (!may_suppress_.contains(outline.cube)) {
    const bool safe =
        co_await non_empty_loses_nothing(*model_, outline.cube, !options_.skip_consolidated_cells, stop);
    may_suppress_[outline.cube] = safe;
  }
  co_return may_suppress_[outline.cube];
}

awaitable<std::string> query_context::suppress_empty(std::string mdx, const text::mdx_outline& outline,
                                                     std::stop_token stop) {
  if (outline.unsuppressed_axes.empty()) co_return mdx;
  const bool is_safe = co_await may_suppress_empty(outline, stop);
  if (is_safe) mdx = text::with_non_empty(std::move(mdx), outline);
  co_return mdx;
}

}  // namespace tm1flow::rest
