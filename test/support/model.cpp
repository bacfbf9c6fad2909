#include "support/model.hpp"

#include <set>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "text/escape.hpp"

namespace tm1flow::test {
namespace json = boost::json;
namespace {

void post(harness& h, const std::string& target, const json::value& body) {
  h.send({"POST", target, json::serialize(body)});
}

std::string hierarchy_path(const std::string& dimension) {
  return "Dimensions" + text::odata_key(dimension) + "/Hierarchies" + text::odata_key(dimension);
}

json::object hierarchy_json(const hierarchy& source) {
  json::array elements;
  json::array edges;
  const auto add = [&](const std::string& name, const char* type) {
    elements.push_back(json::object{{"Name", name}, {"Type", type}});
  };
  for (const auto& name : source.numeric) add(name, "Numeric");
  for (const auto& name : source.strings) add(name, "String");
  std::set<std::string> parents;
  for (const auto& edge : source.edges) {
    if (parents.insert(edge.first).second) add(edge.first, "Consolidated");
    edges.push_back(json::object{{"ParentName", edge.first}, {"ComponentName", edge.second}, {"Weight", 1}});
  }
  return {{"Name", source.name}, {"Elements", elements}, {"Edges", edges}};
}

}  // namespace

void add_dimension(harness& h, const std::vector<hierarchy>& hierarchies) {
  json::array list;
  for (const hierarchy& one : hierarchies) list.push_back(hierarchy_json(one));
  post(h, "Dimensions", {{"Name", hierarchies.front().name}, {"Hierarchies", list}});
}

void add_cube(harness& h, const std::string& name, const lines& dimensions, const std::string& rules) {
  json::array binds;
  for (const auto& dimension : dimensions) binds.emplace_back("Dimensions" + text::odata_key(dimension));
  json::object cube{{"Name", name}, {"Dimensions@odata.bind", binds}};
  if (!rules.empty()) cube["Rules"] = rules;
  post(h, "Cubes", cube);
}

void write_cells(harness& h, const std::string& cube, const lines& dimensions,
                 const std::vector<cell>& cells) {
  json::array updates;
  for (const cell& one : cells) {
    json::array tuple;
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
      tuple.emplace_back(hierarchy_path(dimensions[i]) + "/Elements" + text::odata_key(one.elements.at(i)));
    }
    json::object update;
    update["Tuple@odata.bind"] = std::move(tuple);
    if (const double* number = std::get_if<double>(&one.value)) {
      update["Value"] = *number;
    } else {
      update["Value"] = std::get<std::string>(one.value);
    }
    updates.push_back(std::move(update));
  }
  json::object body;
  body["Updates"] = std::move(updates);
  post(h, "Cubes" + text::odata_key(cube) + "/tm1.UpdateCells", body);
}

void add_attribute(harness& h, const std::string& dimension, const std::string& name, const std::string& type,
                   const std::vector<std::pair<std::string, std::string>>& values) {
  post(h, hierarchy_path(dimension) + "/ElementAttributes", {{"Name", name}, {"Type", type}});
  const std::string cube = "}ElementAttributes_" + dimension;
  for (const auto& value : values) {
    write_cells(h, cube, {dimension, cube}, {{{value.first, name}, value.second}});
  }
}

void add_plan_cube(harness& h, const std::string& rules) {
  const lines areas{"R10", "R20", "R30"};
  add_dimension(
      h, {{"Area", areas, {}, {{"Coast", "R10"}, {"Coast", "R20"}, {"Inland", "R20"}, {"Inland", "R30"}}},
          {"Channel", areas, {}, {{"Shops", "R10"}, {"Shops", "R30"}}}});
  add_attribute(h, "Area", "Label", "Alias", {{"R10", "North"}});
  add_dimension(h, {{"Month", {"Jan", "Feb"}}});
  add_dimension(h, {{"Item", {"Amount", "Price"}, {"Note"}}});
  const lines dimensions{"Area", "Month", "Item"};
  add_cube(h, "Plan", dimensions, rules);
  write_cells(h, "Plan", dimensions,
              {{{"R10", "Jan", "Amount"}, 10.5},
               {{"R20", "Jan", "Amount"}, 20.0},
               {{"R30", "Jan", "Amount"}, -30.0},
               {{"R20", "Feb", "Amount"}, 2.0},
               {{"R10", "Jan", "Note"}, "007"}});
}

}  // namespace tm1flow::test
