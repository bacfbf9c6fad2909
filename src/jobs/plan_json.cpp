
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <tm1flow/plan.hpp>

#include "jobs/job_keys.hpp"

namespace tm1flow {

namespace json = boost::json;
namespace {

json::value area_json(const std::optional<clear_area>& area) {
  if (!area) return nullptr;
  json::array parts;
  for (const clear_area::part& part : area->parts) {
    parts.push_back(json::object{{"dimension", part.dimension},
                                 {"leaves", part.leaves},
                                 {"elements", json::array(part.elements.begin(), part.elements.end())}});
  }
  return parts;
}

}  // namespace

std::string_view to_string(data_path path) {
  return path == data_path::csv ? "csv" : path == data_path::rest ? "rest" : "server_file";
}

std::string to_json(const job_plan& planned) {
  std::string text = json::serialize(
      json::object{{"version", 1},
                   {"read_path", to_string(planned.read_path)},
                   {"write_path", to_string(planned.write_path)},
                   {"target_cube", planned.target_cube},
                   {"clear", area_json(planned.clear)},
                   {"groups", planned.groups},
                   {"collisions", json::array(planned.collisions.begin(), planned.collisions.end())},
                   {"warnings", json::array(planned.warnings.begin(), planned.warnings.end())}});
  text.pop_back();
  text += R"(,"slices":[)";
  for (const slice_plan& slice : planned.slices) {
    text += text.ends_with('[') ? "\n" : ",\n";
    text += json::serialize(json::object{{"parameters", jobs::object_of(slice.parameters)},
                                         {"mdx", slice.mdx},
                                         {"file", slice.file.string()},
                                         {"clear", area_json(slice.clear)},
                                         {"group", slice.group},
                                         {"problem", slice.problem}});
  }
  return text + "\n]}\n";
}

}  // namespace tm1flow
