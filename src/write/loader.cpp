#include "write/loader.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "text/escape.hpp"
#include "write/area_queries.hpp"

namespace tm1flow::write {
namespace {

constexpr std::size_t longest_text = 60'000;
constexpr std::size_t buffer_size = 64 << 10;
constexpr std::size_t longest_number = 48;
/// Digits of this many survive any conversion.
constexpr double integer_limit = 1e15;
/// The last dimensions change too often to be worth a test on the server.
constexpr std::size_t always_written = 2;

std::size_t omittable_dimensions(const model::cube_model& cube) {
  return cube.dimensions.size() - std::min(always_written, cube.dimensions.size());
}

std::string escaped(std::string_view text) {
  std::string field;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    // A server may trim a field.
    const bool is_outer_space = c == ' ' && (i == 0 || i + 1 == text.size());
    if (c < ' ' || c == '~' || c == '"' || is_outer_space) {
      field += '~' + std::to_string(1000 + c).substr(1);
    } else {
      field += text[i];
    }
  }
  return field;
}

char* put_integer(char* out, std::int64_t number, char after) {
  out = std::to_chars(out, out + longest_number, number).ptr;
  *out = after;
  return out + 1;
}

template <std::size_t Size>
char* put_literal(char* out, const char (&text)[Size]) {
  return std::copy_n(text, Size - 1, out);
}

// Division rounds as reading the decimal does, as long as both sides are exact.
bool fits(double number, double divisor, std::int64_t& scaled) {
  const double product = number * divisor;
  if (!(std::abs(product) < integer_limit - 1)) return false;
  scaled = static_cast<std::int64_t>(product + std::copysign(0.5, product));
  return static_cast<double>(scaled) / divisor == number;
}

char* put_any_number(char* out, double number) {
  std::int64_t scaled = 0;
  double divisor = 1;
  while (divisor < integer_limit / 10 && std::abs(number) * divisor < integer_limit / 10) divisor *= 10;
  if (fits(number, divisor, scaled)) {
    out = put_integer(put_integer(out, scaled, ','), static_cast<std::int64_t>(divisor), ',');
    return put_literal(out, "d\r\n");
  }
  constexpr int lowest_power = -1074;
  constexpr std::int64_t low_part_size = 1 << 26;
  int power = 0;
  std::frexp(number, &power);
  power = std::max(power - std::numeric_limits<double>::digits, lowest_power);
  const auto whole = static_cast<std::int64_t>(std::ldexp(number, -power));
  out = put_integer(put_integer(put_integer(out, whole / low_part_size, ','), whole % low_part_size, ','),
                    power, '\r');
  *out = '\n';
  return out + 1;
}

inline char* put_number(char* out, double number) {
  std::int64_t cents = 0;
  return fits(number, 100, cents) ? put_literal(put_integer(out, cents, ','), ",\r\n")
                                  : put_any_number(out, number);
}

std::string clears_of(const model::cube_model& cube, const unit& cells) {
  const std::string prefix = "}tm1flow" + os::unique_token() + '_';
  std::string code;
  for (const area_query& query : queries_for(cube, cells.clears)) {
    // A server may drop an element that has been deleted since, and take the empty set for all.
    for (const area_query::member& witness : query.witnesses) {
      const model::dimension_index& dimension = *witness.dimension;
      code += "If(ElementIndex(" + text::ti_string(dimension.name()) + ", " +
              text::ti_string(dimension.leaf_hierarchy()) + ", " +
              text::ti_string(dimension.name_of(witness.id)) + ") = 0); ProcessError; EndIf; ";
    }
    const std::string view =
        text::ti_string(cube.name) + ", " + text::ti_string(prefix + std::to_string(code.size()));
    code.append("ViewCreateByMDX(")
        .append(view)
        .append(", ")
        .append(text::ti_string(query.mdx))
        .append(", 1); ViewZeroOut(")
        .append(view)
        .append(");\r\n");
  }
  return code;
}

class data_procedure {
 public:
  data_procedure(const model::cube_model& cube, write_mode mode, const std::string& refusals_file)
      : mode_(mode), omittable_(omittable_dimensions(cube)), cell_(text::ti_string(cube.name)) {
    for (std::size_t d = 0; d < cube.dimensions.size(); ++d) {
      cell_ += (d < omittable_ ? ", e" : ", v") + std::to_string(d + 1);
    }
    if (!refusals_file.empty()) {
      refuse_ = "TextOutput(" + text::ti_string(refusals_file) +
                ", Str(nRecord - 1, 16, 0)); nRefused = nRefused + 1;\r\n";
    }
  }

  std::string code() const {
    std::string put =
        "If(vKind @= '');\r\n" + put_number("StringToNumber(vValue) / 100") + "ElseIf(vKind @= 'd');\r\n" +
        put_number("StringToNumber(vValue) / StringToNumber(vMore)") + "ElseIf(vKind @= 't');\r\n" +
        std::string(unescape_text) + put_text() + "Else;\r\n" +
        put_number(
            "(StringToNumber(vValue) * 67108864 + StringToNumber(vMore)) * 2 ^ StringToNumber(vKind)") +
        "EndIf;\r\n";
    if (!refuse_.empty()) {
      put = "nRecord = nRecord + 1;\r\nIf(CellIsUpdateable(" + cell_ + ") = 0);\r\n" + refuse_ + "Else;\r\n" +
            put + "EndIf;\r\n";
    }
    // A minor error ends its record, which is then not counted.
    return keep_elements() + put + "nDone = nDone + 1;\r\n";
  }

 private:
  static constexpr std::string_view unescape_text =
      "sText = ''; sRest = vValue; nAt = Scan('~', sRest);\r\n"
      "While(nAt > 0);\r\n"
      "sText = sText | Subst(sRest, 1, nAt - 1) | Char(StringToNumber(Subst(sRest, nAt + 1, 3)));\r\n"
      "sRest = Delet(sRest, 1, nAt + 3); nAt = Scan('~', sRest);\r\n"
      "End;\r\n"
      "sText = sText | sRest;\r\n";

  std::string keep_elements() const {
    if (omittable_ == 0) return {};
    const auto keep = [](std::size_t d) {
      return 'e' + std::to_string(d) + " = v" + std::to_string(d) + ';';
    };
    std::string code = "If(v" + std::to_string(omittable_) + " @<> '');\r\n";
    for (std::size_t d = 1; d < omittable_; ++d) {
      code += "If(v" + std::to_string(d) + " @<> ''); " + keep(d) + " EndIf;\r\n";
    }
    return code + keep(omittable_) + "\r\nEndIf;\r\n";
  }

  std::string put_number(const std::string& number) const {
    if (mode_ != write_mode::erase) {
      return (mode_ == write_mode::increment ? "CellIncrementN(" : "CellPutN(") + number + ", " + cell_ +
             ");\r\n";
    }
    return "nOld = CellGetN(" + cell_ + "); nStaged = " + number + ";\r\nIf(nOld = nStaged); CellPutN(0, " +
           cell_ + "); ElseIf(nOld <> 0);\r\n" + refuse_ + "EndIf;\r\n";
  }

  std::string put_text() const {
    if (mode_ != write_mode::erase) return "CellPutS(sText, " + cell_ + ");\r\n";
    return "sOld = CellGetS(" + cell_ + ");\r\nIf(sOld @= sText); CellPutS('', " + cell_ +
           "); ElseIf(sOld @<> '');\r\n" + refuse_ + "EndIf;\r\n";
  }

  write_mode mode_;
  std::size_t omittable_;
  std::string cell_;
  std::string refuse_;
};

}  // namespace

std::string loader_obstacle(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return "the text holds a null character";
  if (text.size() <= longest_text / 4 || escaped(text).size() <= longest_text) return {};
  return "the text is too long for a record of a server's file; write it with use_blob: false";
}

loader_fields::loader_fields(const model::cube_model& cube) {
  for (const model::dimension_ptr& source : cube.dimensions) {
    dimension& made = dimensions.emplace_back();
    std::size_t longest_here = block;
    std::string name;
    for (element_id id = 0; id < source->size(); ++id) {
      name = source->name_of(id);
      // TurboIntegrator takes what comes before a colon for a hierarchy.
      if (!source->is_in_default_hierarchy(id) || name.find(':') != std::string::npos) {
        name.insert(0, source->hierarchy_of(id) + ':');
      }
      if (std::ranges::any_of(name, [](char c) { return c == ',' || c == '"'; })) {
        name = '"' + text::doubled(name, '"') + '"';
      }
      made.text.add(name += ',');
      longest_here = std::max(longest_here, name.size());
    }
    made.text.add(std::string(block, ' '));
    made.fields.reserve(source->size());
    for (element_id id = 0; id < source->size(); ++id) made.fields.push_back(made.text[id]);
    longest += longest_here;
  }
}

loader_file::loader_file(destination& target, stage::spool& content)
    : cube_(target.cube),
      content_(content),
      omittable_(omittable_dimensions(cube_)),
      cell_(cube_.dimensions.size()) {
  destination::shared_fields& shared = *target.fields;
  std::call_once(shared.making, [&] { shared.made = std::make_shared<loader_fields>(cube_); });
  for (const loader_fields::dimension& one : shared.made->dimensions) columns_.push_back({one.fields.data()});
  longest_record_ = shared.made->longest + 2 * longest_number;
}

char* loader_file::room_for(std::size_t bytes) {
  if (used_ + bytes > buffer_.size()) {
    content_.append(std::string_view(buffer_).substr(0, std::exchange(used_, 0)));
    buffer_.resize(std::max({buffer_.size(), bytes, buffer_size}));
  }
  return buffer_.data() + used_;
}

inline char* loader_file::put_elements(char* out, std::span<const element_id> cell) {
  // Read once, since the compiler must assume that writing a char changes anything.
  column* const columns = columns_.data();
  const std::size_t omittable = omittable_;
  std::size_t d = 0;
  for (; d < omittable && cell[d] == columns[d].previous; ++d) *out++ = ',';
  for (; d < cell.size(); ++d) {
    const std::string_view field = columns[d].fields[columns[d].previous = cell[d]];
    if (field.size() <= loader_fields::block) {
      std::memcpy(out, field.data(), loader_fields::block);
    } else {
      std::memcpy(out, field.data(), field.size());
    }
    out += field.size();
  }
  return out;
}

void loader_file::add(std::span<const element_id> cell, const value& content) {
  const bool is_text = cube_.holds_text(cell.back());
  const std::string text = is_text ? '"' + escaped(content.text) + "\",,t\r\n" : std::string();
  char* out = put_elements(room_for(longest_record_ + text.size()), cell);
  out = is_text ? std::ranges::copy(text, out).out : put_number(out, content.number);
  used_ = static_cast<std::size_t>(out - buffer_.data());
  ++records_;
}

void loader_file::add_plain_rows(const stage::row_format& format, std::span<const std::uint64_t> rows) {
  const std::size_t stride = format.words();
  const std::size_t value_word = format.value_word();
  const std::span cell(cell_);
  while (!rows.empty()) {
    char* out = room_for(longest_record_);
    const char* const last_start = buffer_.data() + buffer_.size() - longest_record_;
    std::uint64_t count = 0;
    for (; !rows.empty() && out <= last_start; rows = rows.subspan(stride), ++count) {
      format.unpack(rows.data(), cell);
      out = put_number(put_elements(out, cell), std::bit_cast<double>(rows[value_word]));
    }
    used_ = static_cast<std::size_t>(out - buffer_.data());
    records_ += count;
  }
}

void loader_file::seal() {
  content_.append(std::string_view(buffer_).substr(0, used_));
  content_.seal();
}

rest::unbound_process loader_process(const destination& target, const unit& cells, const std::string& file,
                                     std::uint64_t records, const std::string& refusals_file) {
  rest::unbound_process process;
  process.is_safe_to_repeat = cells.mode != write_mode::increment;
  process.work_in(target.sandbox, *target.files);
  process.prolog +=
      "NumericGlobalVariable('PrologMinorErrorCount');\r\nNumericGlobalVariable('DataMinorErrorCount');\r\n"
      "nDone = 0; nRecord = 0; nRefused = 0;\r\n" +
      clears_of(target.cube, cells);
  process.epilog += "If(nDone <> " + std::to_string(records) +
                    " % PrologMinorErrorCount > 0 % DataMinorErrorCount > 0" +
                    (cells.skips_refused ? "" : " % nRefused > 0") + "); ProcessError; EndIf;\r\n";
  if (records == 0) return process;

  process.file = file;
  process.prolog +=
      "SetInputCharacterSet('TM1CS_UTF8');\r\n"
      "If(StringToNumber('-999999999999997') + 999999999999996 <> 0 - 1 % StringToNumber('123456') / "
      "StringToNumber('100') <> 1234.56"
      " % (2 ^ StringToNumber('-40')) * 1099511627776 <> 1); ProcessError; EndIf;\r\n";
  for (std::size_t d = 1; d <= target.cube.dimensions.size(); ++d) {
    process.variables.push_back('v' + std::to_string(d));
    if (d <= omittable_dimensions(target.cube)) process.prolog += 'e' + std::to_string(d) + " = '';\r\n";
  }
  process.variables.insert(process.variables.end(), {"vValue", "vMore", "vKind"});
  process.data = data_procedure(target.cube, cells.mode, refusals_file).code();
  return process;
}

}  // namespace tm1flow::write
