#include "rest/plain_spelling.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "text/numbers.hpp"

namespace tm1flow::rest {
namespace {

// With the length in its type, the comparison compiles to a few instructions.
template <std::size_t Size>
bool skip(std::string_view& json, const char (&expected)[Size]) {
  if (json.size() < Size - 1 || std::memcmp(json.data(), expected, Size - 1) != 0) return false;
  json.remove_prefix(Size - 1);
  return true;
}

template <class Number>
inline bool read_number(std::string_view& json, Number& number) {
  const auto parsed = std::from_chars(json.data(), json.data() + json.size(), number);
  json.remove_prefix(static_cast<std::size_t>(parsed.ptr - json.data()));
  return parsed.ec == std::errc{};
}

// Up to the closing quote. Escapes need decoding, and anything beyond ASCII needs checking.
bool read_ascii(std::string_view& json, std::string_view& text) {
  const auto special = [](unsigned char c) { return c == '"' || c == '\\' || c < ' ' || c > '~'; };
  text = {json.begin(), std::ranges::find_if(json, special)};
  json.remove_prefix(text.size());
  return json.starts_with('"');
}

bool read_cell(std::string_view& json, raw_cells::cell& cell) {
  if (!skip(json, R"({"Ordinal":)") || !read_number(json, cell.ordinal)) return false;
  if (!skip(json, R"(,"Status":"Data","Value":)") && !skip(json, R"(,"Status":"Null","Value":)")) {
    return false;
  }
  if (!skip(json, "null")) {
    cell.value.kind = cell_kind::number;
    const std::size_t length = text::read_short_decimal(json, '.', cell.value.number);
    json.remove_prefix(length);
    if (length == 0 && (!read_number(json, cell.value.number) || !std::isfinite(cell.value.number))) {
      return false;
    }
  }
  if (skip(json, "},")) return true;
  std::int64_t updateable = 0;
  if (skip(json, R"(,"Updateable":)") && !read_number(json, updateable)) return false;
  cell.is_read_only = (updateable & read_only_bit) != 0;
  skip(json, R"(,"RuleDerived":false)");
  skip(json, R"(,"Consolidated":false)");
  return skip(json, "},");
}

class tuple_reader {
 public:
  explicit tuple_reader(cellset_axis& axis)
      : axis_(axis), codes_(axis.tuples.width()), spellings_(codes_.size()) {}

  bool read(std::string_view& json) {
    std::uint64_t ordinal = 0;
    if (!skip(json, R"({"Ordinal":)") || !read_number(json, ordinal) || ordinal != axis_.tuples.size()) {
      return false;
    }
    if (codes_.empty() || !skip(json, R"(,"Members":[)")) return false;
    for (std::size_t place = 0; place < codes_.size(); ++place) {
      if ((place > 0 && !skip(json, ",")) || !read_member(json, place)) return false;
    }
    if (!skip(json, "]},")) return false;
    axis_.tuples.add(codes_);
    return true;
  }

 private:
  bool read_member(std::string_view& json, std::size_t place) {
    // In a crossjoin, most members are those of the tuple before.
    if (!spellings_[place].empty() && json.starts_with(spellings_[place])) {
      json.remove_prefix(spellings_[place].size());
      return true;
    }
    const std::string_view start = json;
    std::string_view name;
    if (!skip(json, R"({"Name":")") || !read_ascii(json, name)) return false;
    if (!skip(json, R"(","Element":{"Name":")") || !read_ascii(json, name)) return false;
    const bool numeric = skip(json, R"(","Type":"Numeric"}})") || skip(json, R"(","Type":"Consolidated"}})");
    if (!numeric && !skip(json, R"(","Type":"String"}})")) return false;

    member_.assign(1, static_cast<char>(numeric ? member_kind::numeric : member_kind::string)).append(name);
    const string_table& known = axis_.members[place].strings();
    const std::uint32_t next = codes_[place] + 1;
    codes_[place] =
        next < known.size() && known[next] == member_ ? next : axis_.members[place].intern(member_);
    spellings_[place] = start.substr(0, start.size() - json.size());
    return true;
  }

  cellset_axis& axis_;
  std::vector<std::uint32_t> codes_;
  std::vector<std::string_view> spellings_;
  std::string member_;
};

}  // namespace

void read_plain_cells(std::string_view& json, raw_cells& into) {
  std::size_t left = json.size();
  for (std::string_view rest = json; read_cell(rest, into.cells.emplace_back());) left = rest.size();
  into.cells.pop_back();
  json.remove_prefix(json.size() - left);
}

void read_plain_tuples(std::string_view& json, cellset_axis& into) {
  tuple_reader reader(into);
  for (std::string_view rest = json; reader.read(rest);) json = rest;
}

}  // namespace tm1flow::rest
