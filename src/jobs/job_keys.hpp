#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include <tm1flow/mapping.hpp>

namespace tm1flow::jobs {

// The values of a job file's keys. Everything throws `errc::invalid_argument`.

std::string as_text(const boost::json::value& value);
bool as_switch(const boost::json::value& value);
/// Nothing for `auto`.
std::optional<bool> as_switch_or_auto(const boost::json::value& value);
std::size_t as_count(const boost::json::value& value);
double as_number(const boost::json::value& value);
std::chrono::milliseconds as_seconds(const boost::json::value& value);
char as_character(const boost::json::value& value);
/// One text counts as a list of one.
std::vector<std::string> as_text_list(const boost::json::value& value);
name_pairs as_pairs(const boost::json::value& value);
/// The other way.
boost::json::object object_of(const name_pairs& pairs);

/// Binds keys to fields. Keys match in any letter case.
class key_table {
 public:
  /// Paths start at `directory`.
  explicit key_table(std::filesystem::path directory) : directory_(std::move(directory)) {}

  using setter = std::function<void(const boost::json::value&)>;
  void add(const std::string& key, setter set);

  template <class Field, class Parse>
  void add(const std::string& key, Field& field, Parse parse) {
    add(key, [&field, parse](const boost::json::value& value) { field = parse(value); });
  }
  /// An empty path stays empty.
  void add_path(const std::string& key, std::filesystem::path& field);

  const std::filesystem::path& directory() const { return directory_; }
  bool has(const std::string& key) const { return std::ranges::count(names_, key) > 0; }

  /// `explain_unknown` may say why a key is not among these.
  void read(const boost::json::value& document,
            const std::function<std::string(const std::string& key)>& explain_unknown = {});

 private:
  std::filesystem::path directory_;
  std::vector<std::string> names_;
  std::map<std::string, setter> setters_;
};

void add_mapping_keys(key_table& keys, mapping_options& options);

}  // namespace tm1flow::jobs
