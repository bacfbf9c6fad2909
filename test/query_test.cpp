#include <bit>
#include <cmath>
#include <random>

#include "support/model.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(query_test)

namespace {

const std::string header = "Area,Month,Item,Value\n";
const std::string january_amounts = " ON 0 FROM [Plan] WHERE ([Month].[Jan], [Item].[Amount])";
const std::string whole_plan =
    "SELECT [Item].Members ON 0, [Area].[Area].Members * [Month].Members ON 1 FROM [Plan]";
const std::string large_query =
    "SELECT [Measure].Members * [Period].Members ON 0, [Region].Members * [Product].Members ON 1 FROM "
    "[Sales]";

query_options without_zeros() {
  query_options options;
  options.skip_zeros = true;
  return options;
}

struct plan_harness : harness {
  explicit plan_harness(const emulator::options& options = emulator::options(), const std::string& rules = {})
      : harness(options) {
    add_plan_cube(*this, rules);
  }
};

}  // namespace

BOOST_AUTO_TEST_CASE(columns_follow_the_cube_wherever_the_query_puts_them) {
  const std::string expected =
      header + "R10,Jan,Amount,10.5\nR20,Jan,Amount,20\nR10,Feb,Amount,\nR20,Feb,Amount,2\n";
  for (unsigned quirks = 0; quirks < 4; ++quirks) {
    emulator::options options;
    options.reverse_properties = (quirks & 1) != 0;
    options.sandbox_dimension = (quirks & 2) != 0;
    plan_harness h(options);
    for (const char* mdx : {
             "SELECT {[Area].[R10], [Area].[R20]} ON 0, [Month].Members ON 1 FROM [Plan] WHERE "
             "([Item].[Amount])",
             "SELECT {[Area].[R10], [Area].[R20]} ON 0, [Month].Members ON 1 FROM [Plan]",
             "select [month].members on 2, {[area].[r10], [area].[r 20]} on 1, {[item].[amount]} on 0 from "
             "[plan]",
             "SELECT {[Item].[Amount]} * [Month].Members * {[Area].[R10], [Area].[R20]} ON COLUMNS FROM "
             "[Plan]",
         }) {
      BOOST_TEST(h.query(mdx) == expected, mdx);
    }
    BOOST_TEST(h.server_is_clean());
  }
}

BOOST_AUTO_TEST_CASE(five_axes_give_the_same_cells_as_one) {
  harness h;
  const std::string axes = h.query(
      "SELECT [Measure].Members ON 0, Head([Product].Members, 3) ON 1, Head([Region].Members, 4) ON 2, "
      "[Period].[2025].Children ON 3, [Version].Members ON 4 FROM [Sales]");
  BOOST_TEST(parse_csv(axes).size() == 1U + 4 * 3 * 4 * 12 * 3);
  BOOST_TEST(axes ==
             h.query("SELECT [Version].Members * [Period].[2025].Children * Head([Region].Members, 4) * "
                     "Head([Product].Members, 3) * [Measure].Members ON 0 FROM [Sales]"));
}

BOOST_AUTO_TEST_CASE(cells_are_numbers_text_or_empty) {
  plan_harness h;
  auto cells =
      h.start_query("SELECT [Item].Members ON 0 FROM [Plan] WHERE ([Area].[R10], [Month].[Jan])").get();
  const auto batch = h.start_next(*cells).get();
  BOOST_TEST(!h.start_next(*cells).get().has_value());
  cells.reset();
  h.close();

  BOOST_REQUIRE_EQUAL(batch->size(), 3U);
  BOOST_TEST(batch->layout->cube == "Plan");
  BOOST_TEST(batch->element(2, 2) == "Note");
  BOOST_TEST((batch->values[0].kind == cell_kind::number && batch->number(0) == 10.5));
  BOOST_TEST((batch->values[1].kind == cell_kind::empty));
  BOOST_TEST((batch->values[2].kind == cell_kind::text && batch->text(2) == "007"));
}

BOOST_AUTO_TEST_CASE(doubles_survive_bit_for_bit) {
  harness h;
  std::vector<double> values{0.30000000000000004, 1e-20,  -2.5e21,
                             123456789012345.67,  5e-324, 1.7976931348623157e308,
                             9007199254740993.0,  1e16,   1e-5};
  std::mt19937_64 random(20240229);
  while (values.size() < 5000) {
    const auto any = std::bit_cast<double>(random());
    if (std::isfinite(any)) values.push_back(any);
    values.push_back(std::uniform_real_distribution(-1e9, 1e9)(random));
  }
  lines names;
  for (std::size_t i = 0; i < values.size(); ++i) names.push_back(std::to_string(i));
  h.server.add_dimension("Number", names);
  h.server.add_dimension("One", {"1"});
  h.server.add_cube("Numbers", {"Number", "One"});
  h.server.fill_cube("Numbers", [&](auto positions) { return values[positions[0]]; });

  const auto rows = parse_csv(h.query("SELECT [Number].Members ON 0 FROM [Numbers]"));
  BOOST_REQUIRE_EQUAL(rows.size(), values.size() + 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    BOOST_REQUIRE_EQUAL(std::bit_cast<std::uint64_t>(std::strtod(rows[i + 1][2].c_str(), nullptr)),
                        std::bit_cast<std::uint64_t>(values[i]));
  }
}

BOOST_AUTO_TEST_CASE(a_cell_that_the_query_returns_twice_counts_once) {
  plan_harness h;
  BOOST_TEST(h.query("SELECT {[Area].[Coast].Children, [Area].[Inland].Children} ON 0, {[Month].[Jan], "
                     "[Month].[Jan]} ON 1 "
                     "FROM [Plan] WHERE ([Item].[Amount])") ==
             header + "R10,Jan,Amount,10.5\nR20,Jan,Amount,20\nR30,Jan,Amount,-30\n");
  BOOST_TEST(h.query("SELECT {[Area].[North], [Area].[R10]}" + january_amounts) ==
             header + "R10,Jan,Amount,10.5\n");
}

BOOST_AUTO_TEST_CASE(spilled_axes_give_the_same_cells_and_leave_no_file) {
  harness h;
  const std::string rows =
      " * [Period].Members * Head([Product].Members, 5) ON 1 FROM [Sales] WHERE ([Version].[Plan])";
  const std::string expected = h.query("SELECT [Measure].Members ON 0, [Region].Members" + rows);
  query_options options;
  options.spill_directory = h.folder.path;
  for (const std::size_t budget : {0U, 100U, 5000U}) {
    options.axis_memory_budget = budget;
    BOOST_TEST((h.query("SELECT [Measure].Members ON 0, {[Region].Members, [Region].[EU].Children}" + rows,
                        options) == expected));
  }
  BOOST_TEST(list_files(h.folder.path).empty());

  options.spill_directory = h.folder / "missing";
  BOOST_TEST(is_error(error_of([&] { h.query(large_query, options); }), errc::file, "missing"));
  BOOST_TEST(h.server_is_clean());
}

BOOST_AUTO_TEST_CASE(an_empty_result_still_has_its_columns) {
  plan_harness h;
  BOOST_TEST(h.query("SELECT NON EMPTY [Area].[Area].Members ON 0 FROM [Plan] WHERE ([Item].[Price])") ==
             header);
  BOOST_TEST(h.query("SELECT {} ON 0 FROM [Plan]") == header);
  BOOST_TEST(h.query("SELECT {} ON 1, {[Area].[R20]}" + january_amounts) == header);
  BOOST_TEST(h.query("SELECT [Area].[R10].Children ON 0, [Month].Members ON 1 FROM [Plan]") == header);
}

BOOST_AUTO_TEST_CASE(zeros_consolidations_and_rule_cells_can_be_skipped) {
  plan_harness h({}, "['Price', 'R30'] = N: 7;");
  query_options options = without_zeros();
  const std::string stored =
      "R10,Jan,Amount,10.5\nR10,Jan,Note,007\nR20,Jan,Amount,20\nR20,Feb,Amount,2\nR30,Jan,Amount,-30\n";
  BOOST_TEST(mentions(h.query(whole_plan, options), "\nCoast,Jan,Amount,30.5\n"));
  options.skip_consolidated_cells = true;
  // NON EMPTY would drop the unfed February price.
  BOOST_TEST(h.query(whole_plan, options) == header + stored + "R30,Jan,Price,7\nR30,Feb,Price,7\n");
  options.skip_rule_derived_cells = true;
  BOOST_TEST(h.query(whole_plan, options) == header + stored);
}

BOOST_AUTO_TEST_CASE(skip_zeros_adds_non_empty_only_where_no_value_can_be_lost) {
  plan_harness h({}, "['Price', 'R30'] = N: 7;");
  h.record();
  query_options leaves = without_zeros();
  leaves.skip_consolidated_cells = true;
  h.query(one_cell, leaves);
  BOOST_TEST(h.recorded("NON EMPTY").size() == 1U);

  BOOST_TEST(h.query("WITH MEMBER [Measure].[Fixed] AS 5 SELECT {[Measure].[Fixed]} ON 0 FROM [Sales] WHERE "
                     "([Version].[Forecast])",
                     leaves)
                 .ends_with(",Fixed,5\n"));
  // The server hides rules from this user.
  h.close();
  h.server.set_user("clerk", "", false);
  h.config.user = "clerk";
  h.config.password = "";
  BOOST_TEST(mentions(h.query(whole_plan, leaves), "R30,Feb,Price,7\n"));
  BOOST_TEST(h.recorded("NON EMPTY").size() == 1U);
}

BOOST_AUTO_TEST_CASE(skip_zeros_keeps_text_that_is_stored_on_a_consolidation) {
  for (const bool suppressed : {true, false}) {
    emulator::options options;
    options.suppress_consolidated_text = suppressed;
    plan_harness h(options);
    write_cells(h, "Plan", {"Area", "Month", "Item"}, {{{"Coast", "Feb", "Note"}, "approved"}});
    const std::string notes = "[Area].[Area].Members ON 0 FROM [Plan] WHERE ([Month].[Feb], [Item].[Note])";
    const std::string approved = header + "Coast,Feb,Note,approved\n";
    BOOST_TEST(h.query("SELECT " + notes, without_zeros()) == approved);
    BOOST_TEST(h.query("SELECT NON EMPTY " + notes) == (suppressed ? header : approved));
  }
}

BOOST_AUTO_TEST_CASE(a_cell_in_error_fails_the_query_even_among_skipped_zeros) {
  plan_harness h({}, "['Price', 'R20', 'Feb'] = N: ['Amount'] / 0;");
  for (const query_options& options : {query_options(), without_zeros()}) {
    BOOST_TEST(is_error(error_of([&] { h.query(whole_plan, options); }), errc::cell_error,
                        "('R20', 'Feb', 'Price') of 'Plan'"));
    BOOST_TEST(h.server_is_clean());
  }
}

BOOST_AUTO_TEST_CASE(bad_mdx_gives_the_servers_words) {
  emulator::options options;
  for (const bool honour_wait : {true, false}) {
    options.honour_wait = honour_wait;
    harness h(options);
    const error failure = error_of([&] { h.query("SELECT {[Measure].[Units] ON 0 FROM [Sales]"); });
    BOOST_TEST(is_error(failure, errc::server, "Syntax error"));
    BOOST_TEST(failure.http_status() == 400);
    BOOST_TEST(h.server_is_clean());
  }
}

BOOST_AUTO_TEST_CASE(a_query_starts_again_only_until_it_has_delivered_a_batch) {
  harness h;
  const std::string expected = h.query(large_query);
  h.inject(any_query, {fault::kind::cut_body, 500});
  BOOST_TEST((h.query(large_query) == expected));

  h.inject(any_query, {fault::kind::cut_body, 1 << 20});
  const std::size_t queries = h.server.count().queries;
  BOOST_TEST(error_of([&] { h.query(large_query); }).code() == errc::connection_lost);
  BOOST_TEST(h.server.count().queries == queries + 1);
  BOOST_TEST(h.server_is_clean());
}

BOOST_AUTO_TEST_CASE(batches_stay_small_however_large_the_result) {
  for (const bool gzip : {false, true}) {
    harness h;
    h.config.compress_responses = gzip;
    auto cells = h.start_query(large_query).get();
    std::size_t total = 0;
    while (const auto batch = h.start_next(*cells).get()) {
      BOOST_TEST((batch->size() > 0 && batch->size() < 10'000));
      total += batch->size();
    }
    BOOST_TEST(total > 30'000U);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
