#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <random>
#include <regex>
#include <utility>

#include <tm1flow/csv.hpp>

#include "support/files.hpp"
#include "text/csv_fields.hpp"
#include "text/csv_reader.hpp"
#include "text/numbers.hpp"
#include "text/recent_strings.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(csv_test)

namespace {

/// One column whose element is `name`, and one row.
cell_batch one_row(const std::string& name, cell_value value, const std::string& text = {}) {
  auto layout = std::make_shared<cell_layout>();
  layout->columns.emplace_back().name = "Key";
  layout->columns[0].elements.add(name);
  cell_batch batch;
  batch.layout = layout;
  batch.codes = {{0}};
  batch.values = {value};
  batch.texts.add(text);
  return batch;
}

std::string line_of(const cell_batch& batch, const csv_format& format = {}) {
  return std::string(csv_writer(format, *batch.layout).rows(batch));
}

std::string text_line(const std::string& text, const csv_format& format = {}) {
  return line_of(one_row(text, {0, 0, cell_kind::text}, text), format);
}

std::string number_field(double value, const csv_format& format = {}) {
  const std::string line = line_of(one_row("k", {value, 0, cell_kind::number}), format);
  return line.substr(2, line.size() - 3);
}

// The rule that the manual gives readers.
std::string without_guard(const std::string& field) {
  static const std::regex guarded("^'[' ]*([-=+@\t\r\n]|＝|＋|－|＠)");
  return std::regex_search(field, guarded) ? field.substr(1) : field;
}

}  // namespace

BOOST_AUTO_TEST_CASE(numbers_are_as_short_as_exactness_allows) {
  const std::vector<std::pair<double, std::string>> cases{
      {0, "0"},
      {-0.0, "-0"},
      {1000000, "1000000"},
      {-1250.75, "-1250.75"},
      {0.1, "0.1"},
      {0.05, "0.05"},
      {-0.00001, "-0.00001"},
      {0.30000000000000004, "0.30000000000000004"},
      {123456789012345.67, "123456789012345.67"},
      {1e-20, "1e-20"},
      {-2.5e21, "-2.5e+21"},
      {5e-324, "5e-324"},
      {-1.2345678901234568e-5, "-0.000012345678901234568"}};
  for (const auto& one : cases) BOOST_TEST(number_field(one.first) == one.second);

  csv_format german;
  german.decimal = ',';
  BOOST_TEST(line_of(one_row("1.5", {-1250.75, 0, cell_kind::number}), german) == "1.5;-1250,75\n");
}

BOOST_AUTO_TEST_CASE(amounts_in_cents_and_their_neighbours_print_as_the_standard_library_prints_them) {
  std::mt19937_64 random(3);
  for (int round = 0; round < 20'000; ++round) {
    const double amount = static_cast<double>((random() >> (8 + random() % 56)) + 1) / 100;
    for (const double value : {amount, -amount, std::nextafter(amount, 0.0)}) {
      std::array<char, 64> text{};
      std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed);
      BOOST_REQUIRE_EQUAL(number_field(value), text.data());
    }
  }
}

BOOST_AUTO_TEST_CASE(text_is_quoted_only_where_needed) {
  BOOST_TEST(text_line("plain text") == "plain text,plain text\n");
  BOOST_TEST(text_line("Pipe 3/4\", steel") == "\"Pipe 3/4\"\", steel\",\"Pipe 3/4\"\", steel\"\n");
  BOOST_TEST(text_line("one\r\n\r\ntwo") == "\"one\r\n\r\ntwo\",\"one\r\n\r\ntwo\"\n");
  BOOST_TEST(text_line(" x") == "\" x\",\" x\"\n");
}

BOOST_AUTO_TEST_CASE(formulas_are_guarded_in_names_text_and_headers_but_not_numbers) {
  for (const std::string formula : {"=1+1", "+1", "-1", "@SUM(A1)", "'=1", "＝1"}) {
    BOOST_TEST(parse_csv(text_line(formula)).at(0) == lines(2, '\'' + formula),
               boost::test_tools::per_element());
  }
  BOOST_TEST(text_line("'tis a-b") == "'tis a-b,'tis a-b\n");
  BOOST_TEST(number_field(-1) == "-1");

  cell_layout layout;
  layout.columns.emplace_back().name = "=Key";
  BOOST_TEST(csv_writer({}, layout).header() == "'=Key,Value\n");

  csv_format for_machines;
  for_machines.guard_formulas = false;
  BOOST_TEST(text_line("=1", for_machines) == "=1,=1\n");
}

BOOST_AUTO_TEST_CASE(any_text_reads_back_and_never_starts_a_formula) {
  const lines pieces{"=",
                     "+",
                     "-",
                     "@",
                     "'",
                     " ",
                     "\"",
                     ",",
                     ";",
                     "|",
                     "\t",
                     "\r",
                     "\n",
                     "a",
                     "é",
                     "＝",
                     std::string(40, 'x')};
  std::mt19937 random(7);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto length = random() % 6 + 1; length > 0; --length) text += pieces[random() % pieces.size()];
    csv_format format;
    format.delimiter = ",;\t|"[round % 4];
    const auto rows = parse_csv(text_line(text, format), *format.delimiter);
    BOOST_REQUIRE(rows.size() == 1 && rows[0].size() == 2);
    for (const std::string& field : rows[0]) {
      BOOST_REQUIRE_EQUAL(without_guard(field), text);
      BOOST_REQUIRE(field.find_first_of("=+-@\t\r") != 0);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_format_that_could_be_misread_is_refused) {
  for (const char delimiter : {'"', '\n', '.', '-', '1', 'e', '\''}) {
    csv_format format;
    format.delimiter = delimiter;
    BOOST_TEST(is_error(error_of([&] { validate(format); }), errc::invalid_argument, "delimiter"));
  }
}

BOOST_AUTO_TEST_CASE(the_quick_ways_to_read_numbers_and_names_agree_with_the_slow_ones) {
  std::mt19937_64 random(5);
  text::string_index index;
  text::recent_strings recent;
  std::size_t wrong = 0;
  for (int i = 0; i < 50'000; ++i) {
    std::string digits = std::to_string(random() >> (10 + random() % 54));
    digits.insert(1 + random() % digits.size(), ".").insert(0, random() % 2, '-');
    double number = 0;
    const std::size_t length = text::read_short_decimal(digits, '.', number);
    wrong +=
        length != 0 && (length != digits.size() || number != std::strtod(digits.c_str(), nullptr)) ? 1U : 0U;
    wrong += text::read_short_decimal(digits + "E2", '.', number);

    std::string name(1 + random() % 30, 'a');
    name[random() % name.size()] = 'b';
    wrong += index.strings()[recent.intern(name, index)] == name ? 0U : 1U;
  }
  BOOST_TEST(wrong == 0U);
}

BOOST_AUTO_TEST_CASE(the_reader_gives_back_random_records_wherever_its_buffers_end) {
  std::mt19937 random(4);
  const lines pieces{"a", "\"", ",", ";", "\r\n", "\n", " ", "é", "'", "="};
  std::vector<lines> records{{"A", "B", "C"}};
  std::string bytes = "A,B,C\n";
  while (bytes.size() < 1'000'000) {
    lines& fields = records.emplace_back(lines{"x", "", ""});
    for (std::string& field : fields) {
      for (auto n = records.size() == 500 ? 200'000 : random() % 5; n > 0; --n) {
        field += pieces[random() % pieces.size()];
      }
      text::append_csv_field(bytes, field, csv_format());
      bytes += &field != &fields.back() ? "," : random() % 2 == 0 ? "\r\n" : "\n";
    }
  }

  std::string_view rest = bytes;
  text::csv_reader reader(
      [&](std::span<char> room) {
        const std::size_t size =
            rest.copy(room.data(), std::min<std::size_t>(room.size(), 1 + random() % 50'000));
        rest.remove_prefix(size);
        return size;
      },
      std::nullopt);
  std::vector<lines> found{reader.header()};
  do {
    while (reader.next()) {
      lines& fields = found.emplace_back();
      for (const std::string_view field : reader.fields()) fields.emplace_back(text::unguarded(field));
    }
  } while (reader.refill());
  BOOST_TEST((found == records));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
