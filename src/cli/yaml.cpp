#include "cli/yaml.hpp"

#include <yaml-cpp/yaml.h>

#include "base/failure.hpp"
#include "text/wording.hpp"

namespace tm1flow::cli {
namespace json = boost::json;
namespace {

constexpr int max_depth = 32;
// Aliases can make a short file stand for an enormous one.
constexpr std::size_t max_expanded_size = 64 << 20;
constexpr std::size_t cost_of_a_node = 64;

constexpr std::string_view quoting_advice =
    ". Put MDX, and any text that starts with { or [ or holds a colon, in quotes";

std::string line_of(const YAML::Mark& mark) {
  return "line " + std::to_string(mark.line + 1) + ": ";
}

json::value convert(const YAML::Node& node, int depth, std::size_t& size) {
  size += cost_of_a_node + node.Scalar().size();
  if (depth > max_depth || size > max_expanded_size) {
    refuse(line_of(node.Mark()) + "the file nests more than 32 deep, or expands to more than 64 MB");
  }
  if (node.IsScalar()) return json::string(node.Scalar());
  if (node.IsSequence()) {
    json::array items;
    for (const auto& item : node) items.push_back(convert(item, depth + 1, size));
    return items;
  }
  if (!node.IsMap()) return nullptr;
  json::object entries;
  for (const auto& entry : node) {
    const std::string place = line_of(entry.first.Mark());
    if (!entry.first.IsScalar()) refuse(place + "a key must be text" + std::string(quoting_advice));
    const std::string& key = entry.first.Scalar();
    size += key.size();
    if (entries.contains(key)) refuse(place + "the key " + text::quote(key) + " is there twice");
    entries[key] = convert(entry.second, depth + 1, size);
  }
  return entries;
}

}  // namespace

json::value parse_yaml(const std::string& text) {
  try {
    auto documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty()) return nullptr;
    if (documents.size() > 1) {
      refuse(line_of(documents[1].Mark()) + "a second document starts; a file holds one job");
    }
    std::size_t size = 0;
    return convert(documents.front(), 0, size);
  } catch (const YAML::Exception& failure) {
    const bool escape =
        failure.msg.find("escape") != std::string::npos || failure.msg.find("hex") != std::string::npos;
    refuse(line_of(failure.mark) + failure.msg +
           std::string(escape ? ". Put a Windows path in single quotes" : quoting_advice) +
           text::no_break_space_hint(text));
  }
}

}  // namespace tm1flow::cli
