#include <utility>

#include "emulator/mdx/views.hpp"
#include "emulator/odata/serializer.hpp"
#include "emulator/resources/operation.hpp"
#include "text/numbers.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::entity;

std::string mdx_of(const call& c) {
  const odata::json body = c.body();
  body.allow_only({"MDX"});
  return body.at("MDX").as_string();
}

// Each result is kept only once its reply is ready, so that bad query options and a cancellation leave
// nothing behind.

task execute(const call& c, const mdx::select_statement& statement) {
  const auto result = mdx::execute(statement, c.scope->objects, c.scope->asker());
  return after_work(c.server.cost(&server_model::cell_read, result->cell_count), [c, result] {
    http::response reply =
        c.created("Cellsets", cellset_type, result->id, cellset_handle{c.scope->pin(result), c.scope.get()});
    c.caller.cellsets.put(c.scope->cellset_key(result->id), result);
    return reply;
  });
}

task execute_mdx(call& c) {
  return execute(c, mdx::parse_select(mdx_of(c)));
}

task execute_view(call& c) {
  const auto target = c.subject.as<view_handle>();
  return execute(c, mdx::statement_of(*target.view, *target.in.cube, *target.in.objects));
}

http::response execute_set_expression(call& c) {
  const auto result = mdx::execute_set(mdx::parse_expression(mdx_of(c)), ++c.server.last_member_set,
                                       c.scope->objects, c.scope->asker());
  http::response reply =
      c.show(201, "MemberSets", axis_type(), entity::of(axis_handle{c.scope->pin(result)}));
  c.caller.member_sets.put(std::to_string(result->ordinal), result);
  return reply;
}

/// The cells between two corners of the grid.
struct partition_handle {
  cellset_handle source;
  std::uint64_t begin;
  std::uint64_t end;
};

odata::collection cells_in(const partition_handle& h) {
  struct side {
    std::uint64_t length;
    std::uint64_t stride;
  };
  std::vector<side> sides;
  std::uint64_t size = 1;
  std::uint64_t stride = 1;
  for (const mdx::axis& axis : h.source.cellset->axes) {
    const std::uint64_t first = h.begin / stride % axis.cardinality();
    const std::uint64_t last = h.end / stride % axis.cardinality();
    sides.push_back(
        {last >= first ? last - first + 1 : 0, std::exchange(stride, stride * axis.cardinality())});
    size *= sides.back().length;
  }
  return {size, [all = cells_of(h.source), sides, begin = h.begin](std::uint64_t index) {
            std::uint64_t ordinal = begin;
            for (const side& s : sides) {
              ordinal += std::exchange(index, index / s.length) % s.length * s.stride;
            }
            return all.at(ordinal);
          }};
}

http::response get_partition(call& c) {
  const auto source = c.subject.as<cellset_handle>();
  const auto corner = [&](const char* name) {
    const auto ordinal = text::parse_number<std::uint64_t>(c.arguments.named(name));
    if (!ordinal || *ordinal >= source.cellset->cell_count) {
      throw bad_request(in_quotes(name) + " is not the ordinal of a cell.");
    }
    return *ordinal;
  };
  static const odata::navigation cells = odata::describe<partition_handle>::many(
      "Cells", cell_type, [](const partition_handle& h) { return cells_in(h); });
  return odata::json_response(200, odata::project_collection(cells, c.scope->options, c.style),
                              entity::of(partition_handle{source, corner("Begin"), corner("End")}), c.scope);
}

http::response delete_cellset(call& c) {
  c.caller.cellsets.erase(c.scope->cellset_key(c.subject.as<cellset_handle>().cellset->id));
  return {};
}

http::response delete_member_set(call& c) {
  const mdx::axis* target = c.subject.as<axis_handle>().axis;
  const std::string id = std::to_string(target->ordinal);
  if (c.caller.member_sets.find(id).get() != target) {
    throw bad_request("An axis of a cellset can not be deleted.");
  }
  c.caller.member_sets.erase(id);
  return {};
}

constexpr operation operations[] = {{"POST", root_type, "ExecuteMDX", nullptr, execute_mdx},
                                    {"DELETE", cellset_type, "", delete_cellset},
                                    {"POST", view_type, "tm1.Execute", nullptr, execute_view},
                                    {"POST", root_type, "ExecuteMDXSetExpression", execute_set_expression},
                                    {"GET", cellset_type, "tm1.GetPartition", get_partition},
                                    {"DELETE", axis_type, "", delete_member_set}};

}  // namespace

std::span<const operation> query_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
