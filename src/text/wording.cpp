#include "text/wording.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/numbers.hpp"

namespace tm1flow::text {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view name) {
  return '\'' + std::string(name) + '\'';
}

std::string quote_all(const std::vector<std::string>& names) {
  std::string list;
  for (const auto& name : names) list += (list.empty() ? "" : ", ") + quote(name);
  return list;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const std::string wanted = fold(typed);
  std::size_t nearest = std::max<std::size_t>(2, wanted.size() / 2) + 1;
  std::string hint;
  for (const auto& name : known) {
    const std::size_t distance = edit_distance(wanted, fold(name));
    if (distance < nearest) {
      nearest = distance;
      hint = "; did you mean " + quote(name) + '?';
    }
  }
  return hint;
}

std::string no_break_space_hint(std::string_view text) {
  return text.find("\u00a0") == std::string_view::npos ? "" : ". It holds a no-break space; type a plain one";
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

std::string seconds_text(std::chrono::duration<double> time) {
  return number_text(std::round(time.count() * 1000) / 1000) + " s";
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

bool parse_switch(std::string_view text) {
  const std::string word = fold(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  refuse("expected true or false, found " + quote(text));
}

char parse_character(std::string_view text) {
  if (text == "\\t" || same_name(text, "tab")) return '\t';
  if (text.size() != 1) refuse("expected one character, found " + quote(text));
  return text.front();
}

std::size_t parse_count(std::string_view text) {
  const auto count = parse_number<std::size_t>(trim(text));
  if (!count) refuse("expected a whole number, found " + quote(text));
  return *count;
}

std::chrono::milliseconds parse_seconds(std::string_view text) {
  constexpr double year = 365 * 24 * 3600;
  const auto seconds = parse_number<double>(trim(text));
  if (!seconds || *seconds < 0 || *seconds > year) {
    refuse("expected a number of seconds, up to a year, found " + quote(text));
  }
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(*seconds));
}

}  // namespace tm1flow::text
