#include "rest/view_dump.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "text/encoding.hpp"
#include "text/escape.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace tm1flow::rest {
namespace {

constexpr std::size_t longest_record = 64 << 20;
constexpr std::size_t batch_rows = 4096;
constexpr std::size_t value_window_bytes = 64 << 10;
constexpr double low_part_size = 1 << 27;

[[noreturn]] void malformed(const std::string& cause) {
  throw error(errc::protocol, "the server's file of cells is malformed: " + cause +
                                  ". Text over 64 KB needs use_blob: false");
}

std::string_view take_field(std::string_view& fields) {
  const std::size_t tab = fields.find('\t');
  if (tab == std::string_view::npos) malformed("a record lacks fields");
  const std::string_view field = fields.substr(0, tab);
  fields.remove_prefix(tab + 1);
  return field;
}

std::int64_t integer(std::string_view field) {
  const auto number = text::parse_number<std::int64_t>(text::trim(field));
  if (!number) malformed(text::quote(field.substr(0, 40)) + " is no integer");
  return *number;
}

}  // namespace

view_dump::view_dump(const query_options& options, const alias_tables& aliases, const cell_layout& shape,
                     std::vector<std::size_t> columns, std::vector<model::dimension_ptr> dimensions)
    : options_(options),
      aliases_(aliases),
      layout_(std::make_shared<cell_layout>(shape)),
      columns_(std::move(columns)),
      dimensions_(std::move(dimensions)),
      end_of_text_("~" + os::unique_token()),
      members_(columns_.size()),
      tuple_(columns_.size()),
      space_(options.axis_memory_budget, options.spill_directory) {}

void view_dump::write_script(unbound_process& process, const std::string& mdx, const std::string& file,
                             bool server_skips_zeros) const {
  process.cube = layout_->cube;
  process.view = "}tm1flow" + os::unique_token();
  const std::string view = text::ti_string(process.cube) + ", " + text::ti_string(process.view);
  const auto skip = [&](const std::string& what, bool skips) {
    return "ViewExtractSkip" + what + "Set(" + view + (skips ? ", 1);\r\n" : ", 0);\r\n");
  };
  const std::string charset = "SetOutputCharacterSet(sFile, 'TM1CS_UTF8');";
  process.prolog += "ViewCreateByMDX(" + view + ", " + text::ti_string(mdx) + ", 1);\r\n" +
                    skip("Zeroes", server_skips_zeros) + skip("Calcs", options_.skip_consolidated_cells) +
                    skip("ConsolidatedStrings", options_.skip_consolidated_cells) +
                    skip("RuleValues", options_.skip_rule_derived_cells) +
                    "DatasourceASCIIDelimiter = Char(9);\r\nDatasourceASCIIQuoteCharacter = '';\r\nsFile = " +
                    text::ti_string(file) + ";\r\n" + charset +
                    "\r\nnCells = 0;\r\nTextOutput(sFile, 'start');\r\n";

  std::string elements;
  for (std::size_t i = 1; i <= columns_.size(); ++i) {
    elements += ", " + process.variables.emplace_back('v' + std::to_string(i));
  }
  const auto record = [&](char kind, const std::string& fields) {
    return std::string("TextOutput(sFile, '") + kind + '\'' + elements + ", " + fields + ");\r\n";
  };
  const std::string skip_blank = options_.skip_zeros ? "ItemSkip;\r\n" : record('C', "'0'");
  // Scaled by a power of two, any number is an integer below 2^56, which goes in two parts.
  process.data = "If(nCells = 0); " + charset +
                 " EndIf;\r\n"
                 "If(Value_Is_String = 1);\r\n"
                 "If(Long(SValue) = 0);\r\n" +
                 skip_blank + "Else;\r\n" + record('T', "SValue, '" + end_of_text_ + '\'') +
                 "EndIf;\r\n"
                 "ElseIf(IsUnd(NValue) = 1);\r\n" +
                 record('U', "'0'") + "ElseIf(NValue = 0);\r\n" + skip_blank +
                 "ElseIf(If(Abs(NValue) < 1000000000000, Round(NValue * 100) / 100, 0) = NValue);\r\n" +
                 record('C', "Str(Round(NValue * 100), 16, 0)") +
                 "Else;\r\n"
                 "nPower = Max(Int(Ln(Abs(NValue)) / Ln(2)) - 53, -1074);\r\n"
                 "nWhole = NValue / 2 ^ nPower;\r\n"
                 "nHigh = Int(nWhole / 134217728);\r\n" +
                 record('B', "Str(nHigh, 12, 0), Str(nWhole - nHigh * 134217728, 12, 0), Str(nPower, 6, 0)") +
                 "EndIf;\r\nnCells = nCells + 1;\r\n";
  process.epilog += "TextOutput(sFile, 'end', Str(nCells, 16, 0));\r\n";
}

// A process that meets a lock starts again, and its output with it.
void view_dump::restart() {
  tuples_.emplace(options_.axis_memory_budget, options_.spill_directory);
  values_.emplace(space_);
  has_end_ = false;
}

void view_dump::read(std::string_view piece) {
  pending_ += piece;
  std::string_view rest = pending_;
  for (std::size_t used = read_record(rest); used > 0; used = read_record(rest)) rest.remove_prefix(used);
  if (rest.size() > longest_record) malformed("a record has no end");
  pending_.erase(0, pending_.size() - rest.size());
}

std::size_t view_dump::read_record(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) return 3;
  const bool is_text = text.starts_with("T\t");
  const std::size_t mark = is_text ? text.find(end_of_text_) : 0;
  const std::size_t line_end = mark == std::string_view::npos ? mark : text.find('\n', mark);
  if (line_end == std::string_view::npos) return 0;
  std::string_view line = is_text ? text.substr(0, mark - 1) : text::trim(text.substr(0, line_end));

  if (line == "start") {
    restart();
  } else if (!tuples_ || has_end_) {
    malformed("a record lies outside its start and end");
  } else if (const std::string_view kind = take_field(line); kind == "end") {
    if (std::cmp_not_equal(integer(line), tuples_->size())) malformed("records are missing");
    has_end_ = true;
  } else {
    read_cell(kind.size() == 1 ? kind.front() : '?', line);
  }
  return line_end + 1;
}

std::uint32_t view_dump::code_of(std::size_t member, std::string_view name) {
  member_names& names = members_[member];
  const std::uint32_t written = names.as_written.intern(name);
  if (written < names.codes.size()) return names.codes[written];
  if (!text::is_utf8(name)) malformed("a name is not UTF-8");
  if (const std::size_t place = columns_[member]; place < dimensions_.size()) {
    // The view has whatever alias the query used.
    const column& shown = layout_->columns[place];
    const model::element_id id =
        dimensions_[place] ? dimensions_[place]->find(name, shown.hierarchy) : model::no_element;
    name = shown_name(aliases_, shown.name, id != model::no_element ? dimensions_[place]->name_of(id) : name);
  } else if (name != "Base") {
    throw error(errc::protocol, "use_blob: true cannot read several sandboxes at once");
  }
  return names.codes.emplace_back(names.shown.intern(name));
}

double view_dump::read_number(char kind, std::string_view fields) const {
  if (kind == 'C') return static_cast<double>(integer(fields)) / 100;
  if (kind == 'U') {
    std::vector<std::string> elements;
    elements.reserve(tuple_.size());
    for (std::size_t i = 0; i < tuple_.size(); ++i) {
      elements.emplace_back(members_[i].shown.strings()[tuple_[i]]);
    }
    throw error(errc::cell_error, "the cell (" + text::quote_all(elements) + ") of " +
                                      text::quote(layout_->cube) +
                                      " has no usable value: the server reports an error for it");
  }
  if (kind != 'B') malformed("a record is of no known kind");
  const auto high = static_cast<double>(integer(take_field(fields)));
  const auto low = static_cast<double>(integer(take_field(fields)));
  const double number = std::ldexp(high * low_part_size + low, static_cast<int>(integer(fields)));
  if (!std::isfinite(number)) malformed("a number is too large");
  // Version 12 marks an empty cell with the smallest number.
  return number == std::numeric_limits<double>::denorm_min() ? 0 : number;
}

void view_dump::read_cell(char kind, std::string_view fields) {
  for (std::size_t member = 0; member < tuple_.size(); ++member) {
    tuple_[member] = code_of(member, take_field(fields));
  }
  tuples_->add(tuple_);
  cell_value content{0, static_cast<std::uint32_t>(fields.size()), cell_kind::text};
  if (kind != 'T') {
    const double number = read_number(kind, fields);
    content = {number, 0, number == 0 ? cell_kind::empty : cell_kind::number};
  } else if (!text::is_utf8(fields)) {
    malformed("a text is not UTF-8");
  }
  values_->append_items(std::span(&content, 1));
  values_->append(fields.substr(0, content.text));
}

void view_dump::end() {
  if (!has_end_ || !pending_.empty()) malformed("it has no end");
  tuples_->seal();
  values_->seal();
  for (std::size_t member = 0; member < columns_.size(); ++member) {
    if (columns_[member] < layout_->columns.size()) {
      layout_->columns[columns_[member]].elements = members_[member].shown.strings();
    }
  }
  batch_.layout = layout_;
  batch_.codes.resize(layout_->columns.size());
}

std::string_view view_dump::take_bytes(std::size_t size) {
  if (window_used_ + size > window_.size()) {
    offset_ += std::exchange(window_used_, 0);
    window_.resize(std::min<std::uint64_t>(std::max(size, value_window_bytes), values_->size() - offset_));
    values_->read_items(offset_, std::span(window_));
  }
  window_used_ += size;
  return std::string_view(window_).substr(window_used_ - size, size);
}

bool view_dump::deliver(cell_sink& sink) {
  // The slicer's columns keep the code 0, and the last place takes members that have no column.
  std::vector<std::uint32_t> codes(batch_.codes.size() + 1);
  for (; delivered_ < tuples_->size() && batch_.size() < batch_rows; ++delivered_) {
    cell_value content;
    std::memcpy(&content, take_bytes(sizeof content).data(), sizeof content);
    const std::string_view text = take_bytes(content.text);
    if (options_.skip_zeros && content.kind == cell_kind::empty) continue;
    if (tuples_->is_repeat(delivered_)) {
      ++repeats_;
      continue;
    }
    if (content.kind == cell_kind::text) content.text = batch_.texts.add(text);
    batch_.values.push_back(content);
    const auto tuple = (*tuples_)[delivered_];
    for (std::size_t member = 0; member < tuple.size(); ++member) codes[columns_[member]] = tuple[member];
    for (std::size_t i = 0; i < batch_.codes.size(); ++i) batch_.codes[i].push_back(codes[i]);
  }
  sink.accept(batch_);
  batch_.clear();
  return delivered_ < tuples_->size();
}

}  // namespace tm1flow::rest
