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
  // NON EMPTY looks at stored data, so it can drop values that come from rules, calculated members or the
  // server.
  if (!options_.skip_zeros || outline.unsuppressed_axes.empty() || outline.has_with_clause ||
      outline.cube.empty() || outline.cube.starts_with('}')) {
    co_return mdx;
  }
  const auto turn = co_await asking_about_rules_.acquire(stop);
  if (!cube_has_no_rules_.contains(outline.cube)) {
    const bool none = co_await surely_has_no_rules(tm1_, outline.cube, stop);
    cube_has_no_rules_[outline.cube] = none;
  }
  if (cube_has_no_rules_[outline.cube]) mdx = text::with_non_empty(std::move(mdx), outline);
  co_return mdx;
}

}  // namespace tm1flow::rest
