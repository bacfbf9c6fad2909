#include <unordered_map>

#include "emulator/common/refusal.hpp"
#include "emulator/resources/operation.hpp"
#include "text/numbers.hpp"

namespace tm1flow::emulator::resources {
namespace {

using odata::json;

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

class cell_writer {
 public:
  cell_writer(const model::catalog& objects, model::cube& target)
      : objects_(objects),
        target_(target),
        reader_(objects, target),
        known_binds_(target.dimensions.size()) {}

  void write(const json& cell, const json& value) {
    const auto binds = cell.at("Tuple@odata.bind").as_array();
    if (binds.size() != target_.dimensions.size()) {
      throw bad_request("A tuple needs one element for each dimension of cube " + in_quotes(target_.name) +
                        ".");
    }
    point_.clear();
    for (const json& bind : binds) point_.push_back({element_of(bind, point_.size()), point_.size()});
    const auto [address, is_text] = reader_.writable_address(point_);
    if (!is_text) return target_.cells.set(address, {number_from(value)});
    const std::string text = text_from(value);
    target_.cells.set(address, {0, &text});
  }

 private:
  const model::element* element_of(const json& bind, std::size_t position) {
    const model::element*& known = known_binds_[position][bind.as_string()];
    if (known != nullptr) return known;
    const auto keys = keys_of_bind(bind, {"Dimensions", "Hierarchies", "Elements"});
    const model::dimension& dimension = objects_.dimension_at(keys[0]);
    if (dimension.name() != target_.dimensions[position]) {
      throw bad_request("Expected an element of dimension " + in_quotes(target_.dimensions[position]) +
                        ", not of " + in_quotes(dimension.name()) + ".");
    }
    return known = &dimension.at(keys[1]).at(keys[2]);
  }

  const model::catalog& objects_;
  model::cube& target_;
  model::cube_reader reader_;
  std::vector<std::unordered_map<std::string_view, const model::element*>> known_binds_;
  std::vector<model::coordinate> point_;
};

/// Applies every update, or none if one fails.
http::response write_all(const call& c, std::span<const json> updates,
                         void (*apply)(cell_writer&, const json&)) {
  c.server.database.change([&](model::catalog& objects) {
    objects.change_cube(c.subject.as<cube_handle>().cube->name, [&](model::cube& target) {
      cell_writer writer(objects, target);
      for (const json& update : updates) apply(writer, update);
    });
  });
  return {};
}

http::response update(call& c) {
  const json body = c.body();
  return write_all(c, body.one_or_many(), [](cell_writer& writer, const json& item) {
    item.allow_only({"Cells", "Value"});
    // A server writes the first cell and ignores the others.
    const auto cells = item.at("Cells").as_array();
    if (!cells.empty()) writer.write(cells.front(), item.at("Value"));
  });
}

http::response update_cells(call& c) {
  const json body = c.body();
  // `Order` ranks writes to consolidations, and those are refused anyway.
  body.allow_only({"Updates", "Order"});
  return write_all(c, body.at("Updates").as_array(), [](cell_writer& writer, const json& item) {
    item.allow_only({"Tuple@odata.bind", "Value"});
    writer.write(item, item.at("Value"));
  });
}

constexpr operation operations[] = {{"POST", cube_type, "tm1.Update", update},
                                    {"POST", cube_type, "tm1.UpdateCells", update_cells}};

}  // namespace

std::span<const operation> cell_operations() {
  return operations;
}

}  // namespace tm1flow::emulator::resources
