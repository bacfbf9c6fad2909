#include "text/ini.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::text {
namespace {

constexpr int max_substitution_depth = 10;
constexpr std::size_t max_substitution_steps = 1 << 16;

class ini_parser {
 public:
  void add_line(std::string_view raw) {
    ++line_;
    const std::string_view line = trim(raw);
    if (line.empty() || line.front() == '#' || line.front() == ';') return;

    const std::size_t indent = raw.find_first_not_of(" \t");
    if (value_ != nullptr && indent > indent_) {
      value_->text.append(value_->text.empty() ? "" : "\n").append(line);
      return;
    }
    indent_ = indent;
    checking("line " + std::to_string(line_),
             [&] { line.front() == '[' ? add_section(line) : add_key(line); });
  }

  std::map<std::string, ini_section, std::less<>> sections;

 private:
  void add_section(std::string_view line) {
    const std::size_t close = line.rfind(']');
    if (close == std::string_view::npos) refuse("a section's name must end with ]");
    const auto added = sections.try_emplace(std::string(line.substr(1, close - 1)));
    if (!added.second) refuse("the section " + quote(added.first->first) + " is there twice");
    section_ = &added.first->second;
    value_ = nullptr;
  }

  void add_key(std::string_view line) {
    const std::size_t separator = line.find_first_of("=:");
    if (separator == std::string_view::npos) refuse("expected key=value or [section]");
    if (section_ == nullptr) refuse("expected a [section] before the first key");
    const auto added = section_->try_emplace(fold(trim(line.substr(0, separator))));
    if (!added.second) refuse("the key " + quote(added.first->first) + " is there twice");
    value_ = &added.first->second;
    *value_ = {std::string(trim(line.substr(separator + 1))), line_};
  }

  std::size_t line_ = 0;
  std::size_t indent_ = 0;
  ini_section* section_ = nullptr;
  ini_value* value_ = nullptr;
};

void substitute(std::string_view text, const ini_section& section, int depth, std::size_t& steps,
                std::string& out) {
  if (depth > max_substitution_depth) refuse("%(key)s refers to itself");
  while (!text.empty()) {
    if (++steps > max_substitution_steps) refuse("the value is too long");
    const std::size_t close = text.starts_with("%(") ? text.find(")s") : std::string_view::npos;
    const auto named =
        close == std::string_view::npos ? section.end() : section.find(fold(text.substr(2, close - 2)));
    if (named != section.end()) {
      substitute(named->second.text, section, depth + 1, steps, out);
      text.remove_prefix(close + 2);
    } else {
      out += text.front();
      text.remove_prefix(text.starts_with("%%") ? 2 : 1);
    }
  }
}

}  // namespace

std::map<std::string, ini_section, std::less<>> parse_ini(std::string_view text) {
  ini_parser parser;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    parser.add_line(text.substr(0, end + 1));
    text.remove_prefix(end + 1);
  }

  const auto defaults = parser.sections.extract("DEFAULT");
  for (auto& named : parser.sections) {
    ini_section& section = named.second;
    if (defaults) section.insert(defaults.mapped().begin(), defaults.mapped().end());
    const ini_section written = section;
    for (auto& entry : section) {
      std::string value;
      std::size_t steps = 0;
      checking("line " + std::to_string(entry.second.line),
               [&] { substitute(entry.second.text, written, 0, steps, value); });
      entry.second.text = std::move(value);
    }
  }
  return std::move(parser.sections);
}

}  // namespace tm1flow::text
