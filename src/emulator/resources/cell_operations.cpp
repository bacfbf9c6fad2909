#include <unordered_map>
#include <utility>

#include "emulator/model/transaction.hpp"
#include "emulator/resources/operation.hpp"
#include "text/numbers.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::json;
using rate = server_model::time server_model::*;

double number_from(const json& given) {
  if (given.what != json::kind::string) return given.what == json::kind::null ? 0 : given.as_number();
  if (given.text.empty()) return 0;
  if (const auto number = text::parse_number<double>(given.text)) return *number;
  throw bad_request("DataSpreadFailed: " + in_quotes(given.text) +
                    " is not a number, and spreading is not implemented by the emulator.");
}

std::string text_from(const json& given) {
  if (given.what == json::kind::number) return text::number_text(given.number);
  return given.what == json::kind::null ? std::string() : given.as_string();
}

/// The writes of one request.
class batch {
 public:
  batch(const call& c, const model::cube& target)
      : call_(c),
        changes_(c.server.database),
        writer_(changes_.open(target.name, c.scope->sandbox())),
        known_binds_(target.dimensions.size()) {
    if (writer_.target().id != target.id) throw not_found(target.name, "Cube");
    if (target.name.starts_with('}') && !target.holds_attributes) c.scope->require_admin();
    if (!change_set().second.empty()) c.server.change_sets.check_open(change_set());
  }

  void write_tuple(const json& cell, const json& value) {
    const auto binds = cell.at("Tuple@odata.bind").as_array();
    if (binds.size() != known_binds_.size()) {
      throw bad_request("A tuple needs one element for each dimension of cube " +
                        in_quotes(writer_.target().name) + ".");
    }
    point_.clear();
    for (const json& bind : binds) point_.push_back({element_of(bind, point_.size()), point_.size()});
    write(value);
  }

  void write_ordinal(const json& ordinal, const json& value) {
    const mdx::cellset& cells = *call_.subject.as<cellset_handle>().cellset;
    std::uint64_t rest = ordinal.as_count();
    if (rest >= cells.cell_count) throw bad_request("The cellset has no cell " + std::to_string(rest) + ".");
    point_.clear();
    for (const mdx::axis& axis : cells.axes) {
      const std::uint64_t index =
          axis.product_index(std::exchange(rest, rest / axis.cardinality()) % axis.cardinality());
      for (const mdx::axis::column& column : axis.columns) {
        const model::element* element = axis.member_at(index, column).element;
        if (element == nullptr) throw bad_request("A calculated member can not be written to.");
        if (column.position) point_.push_back({as_it_is_now(*column.hierarchy, *element), *column.position});
      }
    }
    write(value);
  }

  void commit() {
    changes_.commit();
    if (!change_set().second.empty()) {
      call_.server.change_sets.record(change_set(), writer_.reversal(), call_.scope->sandbox());
    }
  }

 private:
  model::change_sets::key change_set() const {
    return {call_.caller.login.user, call_.scope->options.change_set};
  }

  void write(const json& value) {
    const model::placement where = writer_.place(point_);
    if (!where.is_text) return writer_.write(point_, {where.obstacle == nullptr ? number_from(value) : 0});
    const std::string text = text_from(value);
    writer_.write(point_, {0, &text});
  }

  /// A cellset's elements are those of the moment when it was made.
  const model::element* as_it_is_now(const model::hierarchy& in, const model::element& element) {
    const model::hierarchy*& now = hierarchies_[&in];
    if (now == nullptr) now = &changes_.objects().dimension_at(in.dimension_name()).at(in.name());
    return now == &in ? &element : &now->at(element.name);
  }

  const model::element* element_of(const json& bind, std::size_t position) {
    const model::element*& known = known_binds_[position][bind.as_string()];
    if (known != nullptr) return known;
    const auto keys = keys_of_bind(bind, {"Dimensions", "Hierarchies", "Elements"});
    const model::dimension& dimension = changes_.objects().dimension_at(keys[0]);
    const std::string& expected = writer_.target().dimensions[position];
    if (dimension.name() != expected) {
      throw bad_request("Expected an element of dimension " + in_quotes(expected) + ", not of " +
                        in_quotes(dimension.name()) + ".");
    }
    return known = &dimension.at(keys[1]).at(keys[2]);
  }

  call call_;
  model::transaction changes_;
  model::cube_writer& writer_;
  std::vector<std::unordered_map<std::string_view, const model::element*>> known_binds_;
  std::unordered_map<const model::hierarchy*, const model::hierarchy*> hierarchies_;
  std::vector<model::coordinate> point_;
};

/// Applies every update. If one fails, the ones before it stay only if the request is not `atomic`.
task write_all(const call& c, const model::cube& target, std::span<const json> updates, rate cost,
               bool atomic, void (*apply)(batch&, const json&)) {
  const auto writes = std::make_shared<batch>(c, target);
  try {
    for (const json& update : updates) apply(*writes, update);
  } catch (const refusal&) {
    if (!atomic) writes->commit();
    throw;
  }
  return after_work(c.server.cost(cost, updates.size()), [writes] {
    writes->commit();
    return http::response();
  });
}

std::span<const json> updates_of(const json& body) {
  // `Order` ranks writes to consolidations, and those are refused anyway.
  body.allow_only({"Updates", "Order"});
  return body.at("Updates").as_array();
}

task update_cube(call& c) {
  const json body = c.body();
  return write_all(c, *c.subject.as<cube_handle>().cube, body.one_or_many(),
                   &server_model::cell_write_by_update, c.server.settings.atomic_update_arrays,
                   [](batch& writes, const json& item) {
                     item.allow_only({"Cells", "Value"});
                     // A server writes the first cell and ignores the others.
                     const auto cells = item.at("Cells").as_array();
                     if (!cells.empty()) writes.write_tuple(cells.front(), item.at("Value"));
                   });
}

task update_cube_cells(call& c) {
  const json body = c.body();
  return write_all(c, *c.subject.as<cube_handle>().cube, updates_of(body),
                   &server_model::cell_write_by_update, true, [](batch& writes, const json& item) {
                     item.allow_only({"Tuple@odata.bind", "Value"});
                     writes.write_tuple(item, item.at("Value"));
                   });
}

task write_ordinals(const call& c, std::span<const json> updates) {
  return write_all(c, *c.subject.as<cellset_handle>().cellset->cube, updates,
                   &server_model::cell_write_by_cellset, true, [](batch& writes, const json& item) {
                     item.allow_only({"Ordinal", "Value"});
                     writes.write_ordinal(item.at("Ordinal"), item.at("Value"));
                   });
}

task patch_cellset(call& c) {
  return write_ordinals(c, c.body().as_array());
}

task update_cellset_cells(call& c) {
  return write_ordinals(c, updates_of(c.body()));
}

task update_cellset(call& c) {
  const json body = c.body();
  return write_all(c, *c.subject.as<cellset_handle>().cellset->cube, body.one_or_many(),
                   &server_model::cell_write_by_cellset, c.server.settings.atomic_update_arrays,
                   [](batch& writes, const json& item) {
                     // A server writes the first cell of a range and ignores the others.
                     item.allow_only({"BeginOrdinal", "EndOrdinal", "Value"});
                     writes.write_ordinal(item.at("BeginOrdinal"), item.at("Value"));
                   });
}

http::response begin_change_set(call& c) {
  return c.show_members(200, {{"value", c.server.change_sets.begin(c.caller.login.user)}});
}

http::response end_change_set(call& c) {
  c.server.change_sets.end({c.caller.login.user, c.body().at("ChangeSetID").as_string()});
  return {};
}

http::response undo_change_set(call& c) {
  c.server.change_sets.undo({c.caller.login.user, c.body().at("ChangeSetID").as_string()}, c.server.database);
  return {};
}

constexpr operation operations[] = {{"POST", cube_type, "tm1.Update", nullptr, update_cube},
                                    {"POST", cube_type, "tm1.UpdateCells", nullptr, update_cube_cells},
                                    {"PATCH", cellset_type, "Cells", nullptr, patch_cellset},
                                    {"POST", cellset_type, "tm1.Update", nullptr, update_cellset},
                                    {"POST", cellset_type, "tm1.UpdateCells", nullptr, update_cellset_cells},
                                    {"POST", root_type, "BeginChangeSet", begin_change_set},
                                    {"POST", root_type, "EndChangeSet", end_change_set},
                                    {"POST", root_type, "UndoChangeSet", undo_change_set}};

}  // namespace

std::span<const operation> cell_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
