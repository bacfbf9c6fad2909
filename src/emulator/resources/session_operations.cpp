#include "emulator/common/refusal.hpp"
#include "emulator/common/token.hpp"
#include "emulator/resources/operation.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::entity;

std::string mdx_of(const call& c) {
  const odata::json body = c.body();
  body.allow_only({"MDX"});
  return body.at("MDX").as_string();
}

// Each result is kept only after its reply has been prepared, so that bad query options leave nothing behind.

http::response execute_mdx(call& c) {
  const auto result = mdx::execute(mdx_of(c), new_token(), c.scope->objects, c.server.settings);
  http::response reply = c.show(201, "Cellsets", cellset_type(),
                                entity::of(cellset_handle{c.scope->pin(result), c.scope->hides_rules}));
  reply.headers.emplace_back("Location", odata::entity_url("Cellsets", result->id));
  c.caller.cellsets.put(result->id, result);
  return reply;
}

http::response execute_set_expression(call& c) {
  const auto result =
      mdx::execute_set(mdx_of(c), ++c.server.last_member_set, c.scope->objects, c.server.settings);
  http::response reply =
      c.show(201, "MemberSets", axis_type(), entity::of(axis_handle{c.scope->pin(result)}));
  c.caller.member_sets.put(std::to_string(result->ordinal), result);
  return reply;
}

http::response delete_cellset(call& c) {
  c.caller.cellsets.erase(c.subject.as<cellset_handle>().cellset->id);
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

http::response close_session(call& c) {
  return {204, c.server.log_out(c.caller)};
}

constexpr operation operations[] = {{"POST", root_type, "ExecuteMDX", execute_mdx},
                                    {"POST", root_type, "ExecuteMDXSetExpression", execute_set_expression},
                                    {"DELETE", cellset_type, "", delete_cellset},
                                    {"DELETE", axis_type, "", delete_member_set},
                                    {"POST", session_type, "tm1.Close", close_session}};

}  // namespace

std::span<const operation> session_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
