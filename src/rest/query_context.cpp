#include "rest/query_context.hpp"

#include <algorithm>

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

awaitable<void> read_once(query_context& context, const std::string& mdx, cell_sink& sink,
                          std::stop_token stop) {
  query_reader reader(context, mdx, std::move(stop));
  co_await async::finally(reader.read_to_end(sink), reader.finish());
}

awaitable<alias_table> fetch_aliases(service tm1, std::string column, std::string attribute,
                                     std::stop_token stop) {
  // Dimension and hierarchy names cannot hold a colon.
  const std::string dimension = column.substr(0, column.find(':'));
  const std::string hierarchy = column.substr(column.find(':') + 1);
  const auto known = co_await alias_attributes(tm1, dimension, hierarchy, stop);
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
  co_await tm1.sessions.retry([&] { return read_once(plain, mdx, sink, stop); }, stop);
  co_return std::move(sink.table);
}

// NON EMPTY goes by the values stored in leaves. It can miss those of rules, and text stored on a
// consolidation.
awaitable<bool> non_empty_loses_nothing(service tm1, std::string cube, bool wants_consolidations,
                                        std::stop_token stop) {
  const bool sees_rules = co_await is_data_admin(tm1, stop);
  if (!sees_rules) co_return false;
  const cube_facts facts = co_await describe_cube(tm1, cube, stop);
  if (facts.shows_rules) co_return false;
  if (!wants_consolidations) co_return true;
  const bool holds_text = co_await has_string_elements(tm1, facts.measure_dimension, stop);
  co_return !holds_text;
}

}  // namespace

query_context::query_context(service tm1, const query_options& options)
    : tm1_(tm1), options_(options), names_(tm1) {}

awaitable<void> query_context::load_aliases(std::stop_token stop) {
  for (const auto& wanted : options_.aliases) {
    auto table = co_await fetch_aliases(tm1_, wanted.first, wanted.second, stop);
    aliases_[wanted.first] = std::move(table);
  }
}

awaitable<std::string> query_context::suppress_empty(std::string mdx, const text::mdx_outline& outline,
                                                     std::stop_token stop) {
  // The values of calculated members and control cubes are not stored either.
  if (!options_.skip_zeros || outline.unsuppressed_axes.empty() || outline.has_with_clause ||
      outline.cube.empty() || outline.cube.starts_with('}')) {
    co_return mdx;
  }
  const auto turn = co_await asking_about_cube_.acquire(stop);
  if (!may_suppress_.contains(outline.cube)) {
    const bool safe =
        co_await non_empty_loses_nothing(tm1_, outline.cube, !options_.skip_consolidated_cells, stop);
    may_suppress_[outline.cube] = safe;
  }
  if (may_suppress_[outline.cube]) mdx = text::with_non_empty(std::move(mdx), outline);
  co_return mdx;
}

}  // namespace tm1flow::rest
