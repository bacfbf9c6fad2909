#include "transform/reading.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "text/wording.hpp"

namespace tm1flow::transform {
namespace {

constexpr std::uint64_t most_bad_rows_shown = 10;
constexpr std::uint64_t most_bad_rows = 100'000;

}  // namespace

field& reading::add_field(field::form holds) {
  return fields_.emplace_back(holds, 2 * fields_.size());
}

std::string reading::place_of(const schema& columns, const frame& rows, std::size_t row) const {
  if (columns.lines != nullptr) return label_ + ", line " + std::to_string(rows.codes(*columns.lines)[row]);
  std::vector<std::string> elements;
  for (const column& source : columns.sources) {
    if (source.data->holds == field::form::names) {
      elements.emplace_back(rows.value_of(*source.data, row).text);
    }
  }
  return '(' + text::quote_all(elements) + ") of " +
         (columns.cube.empty() ? label_ : text::quote(columns.cube));
}

void reading::note_bad_row(const std::function<std::string()>& message) {
  if (++bad_rows_ <= most_bad_rows_shown) messages_ += (messages_.empty() ? "" : "\n") + message();
  if (bad_rows_ == most_bad_rows) check();
}

void reading::check() const {
  if (bad_rows_ == 1) bad_data(messages_);
  if (bad_rows_ > 1) {
    bad_data((bad_rows_ == most_bad_rows ? "at least " : "") + std::to_string(bad_rows_) + " rows are wrong" +
             (bad_rows_ > most_bad_rows_shown ? ", starting with:\n" : ":\n") + messages_);
  }
  if (doubts_points && !doubtful_number_.empty()) {
    bad_data(label_ + ": the point in " + text::quote(doubtful_number_) +
             " could mark decimals or thousands, and no other number shows which. If it marks decimals, "
             "write decimal: \".\"");
  }
}

bool reading::parse_any_number(std::string_view text, double& number) const {
  std::string with_point;
  if (decimal == ',') {
    if (text.find('.') != std::string_view::npos) return false;
    with_point = text;
    std::ranges::replace(with_point, ',', '.');
    text = with_point;
  }
  auto parsed = text::parse_number<double>(text);
  if (!parsed) {
    text = text::trim(text);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    parsed = text::parse_number<double>(text);
  }
  number = parsed.value_or(0);
  return parsed.has_value();
}

void reading::weigh_point(std::string_view number) {
  number = text::trim(number);
  const std::string_view digits = number.substr(number.find_first_not_of("+-"));
  const std::size_t point = digits.find('.');
  if (point == std::string_view::npos) return;
  const bool could_be_grouped = point >= 1 && point <= 3 && digits.size() == point + 4 && digits[0] != '0';
  if (!could_be_grouped) doubts_points = false;
  if (doubtful_number_.empty()) doubtful_number_ = number;
}

std::string reading::explain_bad_number(std::string_view text) const {
  constexpr std::size_t longest_shown = 80;
  std::string cause = text::quote(text.substr(0, longest_shown)) + " is not a number";
  const char other = decimal == ',' ? '.' : ',';
  const bool has_only_marks = text::trim(text).find_first_not_of("+-0123456789.,") == std::string_view::npos;
  if (!has_only_marks || text.find(other) == std::string_view::npos) return cause;
  return cause + ". Remove thousands separators; if " + text::quote({&other, 1}) +
         " marks decimals, write decimal: \"" + other + '"';
}

}  // namespace tm1flow::transform
