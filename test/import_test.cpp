#include <filesystem>
#include <utility>

#include "support/books.hpp"

namespace tm1flow::test {

namespace fs = std::filesystem;

BOOST_AUTO_TEST_SUITE(import_test)

using run_status::failed, run_status::skipped;
namespace {

const std::string old_cells =
    "Actual,Jan,R10,Amount,1\nPlan,Jan,R10,Amount,2\nPlan,Feb,R20,Note,old\nPlan,Feb,R30,Amount,3\n";
const std::string by_region = R"("param_set_mdx_list":["{[Region].[R10], [Region].[R20], [Region].[R30]}"],)"
                              R"("clear_param_templates":["{[Version].[Plan]}", "{[Region].[$Region]}"])";

void write_regions(const books& b) {
  b.file("sales r30.CSV", "");
  b.file("R10_Sales.csv", "Plan,Mar,North,Amount,10.5\n");
  b.file("2025-R20.csv", "Plan,Mar,R20,Amount,20\nPlan,Mar,R20,Note,new\n");
}

}  // namespace

BOOST_AUTO_TEST_CASE(files_bind_by_name_and_each_slice_clears_its_own_area_even_if_empty) {
  on_every_path([](books& b) {
    b.put(old_cells);
    write_regions(b);
    const report done = b.import(by_region + R"(,"verify":true)");
    BOOST_TEST(succeeded(done));
    BOOST_TEST(
        b.cells() ==
        "Actual,Jan,R10,Amount,1\nPlan,Mar,R10,Amount,10.5\nPlan,Mar,R20,Amount,20\nPlan,Mar,R20,Note,new\n");
    BOOST_TEST(done.slices.at(1).file == b.folder / "in/2025-R20.csv");
    BOOST_TEST(done.slices.at(1).cells_read == 2U);
    BOOST_TEST(done.slices.at(1).sum_read == 20.0);
    BOOST_TEST(done.slices.at(1).sum_written == 20.0);
    BOOST_TEST(done.cells_written() == 3U);
    BOOST_TEST(!fs::exists(b.folder / "state"));
  });
}

BOOST_AUTO_TEST_CASE(without_sets_every_file_is_loaded) {
  on_every_path([](books& b) {
    std::string all;
    for (const std::string month : {"Jan", "Feb", "Mar", "Apr", "May"}) {
      b.file(month + ".csv", "Plan," + month + ",R10,Amount,1\n");
      all += "Plan," + month + ",R10,Amount,1\n";
    }
    b.folder.write("in/notes.txt", "no data");
    b.folder.write("in/~$Jan.csv", "a lock");
    BOOST_TEST(b.import().slices.size() == 5U);
    BOOST_TEST(b.cells() == all);
  });
}

BOOST_AUTO_TEST_CASE(a_file_or_slice_that_is_left_over_stops_the_job_before_any_change) {
  on_every_path([](books& b) {
    b.put(old_cells);
    const auto refusal = [&](const std::string& keys) {
      return error_of([&] { static_cast<void>(b.import(by_region + keys)); });
    };
    BOOST_TEST(is_error(refusal(""), errc::file, "cannot list the folder"));
    write_regions(b);
    BOOST_TEST(is_error(refusal(R"(,"source_csv_file_name":"${Region}_Sales.csv")"), errc::invalid_argument,
                        "('R20'): there is no file"));
    b.file("R100.csv", "");
    BOOST_TEST(is_error(refusal(""), errc::invalid_argument, "no slice would load 'R100.csv'"));
    fs::rename(b.folder / "in/R100.csv", b.folder / "in/R10_Sales - Copy.csv");
    BOOST_TEST(is_error(refusal(""), errc::invalid_argument, "all have its elements in their names"));
    BOOST_TEST(b.cells() == old_cells);
  });
}

BOOST_AUTO_TEST_CASE(a_bad_file_names_its_place_and_leaves_only_its_own_slice_as_it_was) {
  const std::pair<std::string, std::string> cases[] = {
      {"Plan,Mar,R10,Amount,1\nPlan,Mrz,R10,Amount,1\n",
       "R10_Sales.csv, line 3, column 'Month': the dimension 'Month' has no element 'Mrz'; did you mean "
       "'Mar'?"},
      {"Plan,Mar,R20,Amount,1\n", "line 2, column 'Region': 'R20' is outside the slice 'R10'"},
      {"Plan,Q1,R10,Amount,1\n", "'Q1' is a consolidation"},
      {"Plan,Mar,R10,Note,\"a\nb\"\nPlan,Mar,R10,Amount,12%\n",
       "line 4, column 'Value': '12%' is not a number"},
      {"Plan,Mar,R10,Amount,1,250\n", "line 2: it has 6 fields, and the header names 5"},
      {"Plan,Mar,R10,Amount,\"1,234\"\n", "'1,234' is not a number"},
      {"Plan,Mar,R10,Amount,1e999\nPlan,Mar,R10,Price,NaN\nPlan,Mar,R10\n", "3 rows are wrong"},
      {"Plan,Mar,R10,Note,\"Pipe 3/4\", steel\"\n", "line 2: it has 6 fields"},
      {"Plan,Mar,R10,Note,\"3/4\" steel\"\n", "line 2: field 5 goes on after its closing quote"},
      {"Plan,Mar,R10,Note,\"open\n", "line 2: a quote is not closed"},
      {"Plan,Mar,R10,Note,Z\xFCrich\n", "line 2, column 'Value': the text is not valid UTF-8"}};
  on_every_path([&](books& b) {
    b.put(old_cells);
    write_regions(b);
    const auto check = [&](const std::string& message) {
      const report done = b.import(by_region);
      BOOST_TEST(ended(done.slices.at(0), failed, message));
      BOOST_TEST(done.slices.at(0).cells_written == 0U);
      BOOST_TEST(done.status() == failed);
    };
    for (const auto& one : cases) {
      b.file("R10_Sales.csv", one.first);
      check(one.second);
    }
    b.folder.write("in/R10_Sales.csv", "");
    check("the file is empty");
    b.folder.write("in/R10_Sales.csv", "Version,Mnth,Region,Measure,Value\n");
    check(
        "line 1, the header: the cube 'Books' needs a column for each dimension: there is no column 'Month'");
    BOOST_TEST(
        b.cells() ==
        "Actual,Jan,R10,Amount,1\nPlan,Jan,R10,Amount,2\nPlan,Mar,R20,Amount,20\nPlan,Mar,R20,Note,new\n");
  });
}

BOOST_AUTO_TEST_CASE(columns_go_by_header_however_the_file_was_saved) {
  const std::pair<std::string, std::string> forms[] = {
      {"value,MEASURE,region,month,Ver sion\n1250.75,amount,r 10,JAN,plan", ""},
      {"\xEF\xBB\xBFVersion;Month;Region;Measure;Value;;\r\n\r\nPlan;Jan;R10;Amount; 1250.75;;\r\n;;;;;;\r\n",
       ""},
      {"sep=|\n\"Version\"|Month|Region|Measure|Value\rPlan|Jan|\"North\"|Amount|\"+1.25075E+03\"\r\x1A", ""},
      {"Version\tMonth\tRegion\tMeasure\tValue\nPlan\tJan\tR10\tAmount\t1250,75\n", R"("decimal":",")"},
      {"Id,Month,Area,Measure,EUR\n7,Jan,R10,Amount,1250.75\n",
       R"("csv_column_mapping":{"Area":"Region","EUR":"Value"},"csv_columns_to_drop":["Id"],"target_dim_mapping":{"Version":"Plan"})"}};
  on_every_path([&](books& b) {
    for (const auto& form : forms) {
      b.put("Plan,Jan,R10,Amount,0\n");
      b.folder.write("in/a.csv", form.first);
      BOOST_TEST(succeeded(b.import(form.second)));
      BOOST_TEST(b.cells() == "Plan,Jan,R10,Amount,1250.75\n");
    }
  });
}

BOOST_AUTO_TEST_CASE(a_number_with_two_readings_needs_the_decimal_mark) {
  books b;
  const std::string start = "Version;Month;Region;Measure;Value\nPlan;Jan;R10;Amount;";
  b.folder.write("in/a.csv", start + "1.250\n");
  BOOST_TEST(ended(b.import().slices.at(0), failed, "the point in '1.250' could mark decimals or thousands"));
  BOOST_TEST(ended(b.import(R"("decimal":",")").slices.at(0), failed, "'1.250' is not a number"));
  b.folder.write("in/a.csv", start + "1,5\n");
  BOOST_TEST(ended(b.import().slices.at(0), failed, R"(write decimal: ",")"));
  b.folder.write("in/a.csv", start + "1.250\nPlan;Jan;R10;Price;2.5\n");
  BOOST_TEST(succeeded(b.import()));
  BOOST_TEST(b.cells() == "Plan,Jan,R10,Amount,1.25\nPlan,Jan,R10,Price,2.5\n");
}

BOOST_AUTO_TEST_CASE(rows_for_one_cell_are_summed_however_far_apart_and_however_spelt) {
  on_every_path([](books& b) {
    std::string rows = "Plan,Jan,New York,Amount,10\nPlan,Jan,R10,Note,first\n";
    for (int i = 0; i < 9000; ++i) rows += "Plan,Feb,R20,Amount,1\n";
    b.file("a.csv", rows + "Plan,Jan,newyork,Amount,5\nPlan,Jan,North,Note,last\nPlan,Jan,R10,Note,\n");
    BOOST_TEST(ended(b.import(R"("sum_numeric_duplicates":false)").slices.at(0), failed,
                     "a.csv, line 9005 both go to ('Plan', 'Jan', 'R10', 'Note')"));
    BOOST_TEST(b.cells().empty());

    const slice_report slice = b.import(R"("staging_memory_budget":20000)").slices.at(0);
    BOOST_TEST(b.cells() ==
               "Plan,Jan,R10,Note,last\nPlan,Jan,New York,Amount,15\nPlan,Feb,R20,Amount,9000\n");
    BOOST_TEST(slice.cells_mapped == 9005U);
    BOOST_TEST(slice.cells_merged == 9002U);
    BOOST_TEST(slice.cells_written == 3U);
    BOOST_TEST(slice.sum_merged == 9004.0);
    BOOST_TEST(slice.sum_written == slice.sum_read);

    BOOST_TEST(succeeded(b.import(R"("increment":true,"verify":true)")));
    BOOST_TEST(b.cells() ==
               "Plan,Jan,R10,Note,last\nPlan,Jan,New York,Amount,30\nPlan,Feb,R20,Amount,18000\n");
    BOOST_TEST(succeeded(
        b.import(R"("increment":true,"verify":true,"target_clear_set_mdx_list":["{[Month].[Jan]}"])")));
    BOOST_TEST(b.cells() ==
               "Plan,Jan,R10,Note,last\nPlan,Jan,New York,Amount,15\nPlan,Feb,R20,Amount,27000\n");
  });
}

BOOST_AUTO_TEST_CASE(likely_accidents_are_summed_only_on_request) {
  on_every_path([](books& b) {
    b.file("Sales.csv", "Plan,Jan,R10,Amount,5\n");
    b.folder.write("in/Sales - Copy.csv", "Value,Version,Month,Region,Measure\n5,Plan,Jan,North,Amount\n");
    const std::string to_march =
        R"("mapping_steps":[{"method":"replace","mapping":{"Month":{"Jan":"Mar","Feb":"Mar"}}}])";
    BOOST_TEST(ended(b.import().slices.at(1), failed, "they are one cell in two sources"));
    BOOST_TEST(ended(b.import(to_march).slices.at(1), failed, "they are one cell in two sources"));
    BOOST_TEST(b.cells().empty());
    BOOST_TEST(succeeded(b.import(R"("sum_numeric_duplicates":true)")));
    b.file("Sales.csv", "Plan,Feb,R10,Amount,7\n");
    BOOST_TEST(succeeded(b.import(to_march)));
    BOOST_TEST(b.cells() == "Plan,Jan,R10,Amount,10\nPlan,Mar,R10,Amount,12\n");

    b.folder.write("one.csv",
                   "Currency," + book_header + "EUR,Plan,Jan,R10,Amount,1\nUSD,Plan,Jan,R10,Amount,2\n");
    const std::string one = R"("source_csv_file_path":"one.csv")";
    BOOST_TEST(
        ended(b.import(one).slices.at(0), failed, "differ in a column that the target lacks ('Currency')"));
    BOOST_TEST(succeeded(b.import(one + R"(,"csv_columns_to_drop":["Currency"])")));
    BOOST_TEST(b.cells() == "Plan,Jan,R10,Amount,3\nPlan,Mar,R10,Amount,12\n");
  });
}

BOOST_AUTO_TEST_CASE(cells_that_cannot_be_written_fail_by_default_and_are_listed_when_skipped) {
  on_every_path(
      [](books& b) {
        std::string rows = "Plan,Jan,Coast,Amount,100\nForecast,Jun,R30,Price,200\nPlan,Jan,R99,Amount,400\n";
        std::size_t good = 0;
        for (const std::string version : {"Actual", "Plan", "Forecast"}) {
          for (const std::string month : {"Jan", "Feb", "Mar", "Apr", "May"}) {
            for (const std::string cell : {"R10,Amount", "R20,Amount", "R30,Amount", "R10,Price", "R20,Price",
                                           "R30,Price", "New York,Price"}) {
              if (++good <= 97) {
                rows.append(version).append(",").append(month).append(",").append(cell).append(",1\n");
              }
            }
          }
        }
        b.file("a.csv", rows);
        slice_report slice = b.import().slices.at(0);
        BOOST_TEST(ended(slice, failed, "2 rows are wrong"));
        BOOST_TEST(slice.cells_read == 100U);
        BOOST_TEST(slice.cells_written == 0U);
        const std::string skipping = R"("check_missing_elements":true,"rejects_file":"rejects.csv")";
        BOOST_TEST(ended(
            b.import(skipping).slices.at(0), failed,
            "a.csv, line 3: the cell ('Forecast', 'Jun', 'R30', 'Price') of 'Books' cannot be written"));
        BOOST_TEST(b.cells().empty());

        const report done = b.import(skipping + R"(,"skip_non_updateable":true,"verify":true)");
        slice = done.slices.at(0);
        BOOST_TEST(succeeded(done));
        BOOST_TEST(parse_csv(b.cells()).size() == 97U);
        BOOST_TEST(slice.cells_written == 97U);
        BOOST_TEST(slice.cells_rejected == 3U);
        BOOST_TEST(slice.sum_read == 797.0);
        BOOST_TEST(slice.sum_rejected == 700.0);
        BOOST_TEST(slice.sum_written == 97.0);
        const auto rejects = parse_csv(read_file(done.rejects_file));
        BOOST_REQUIRE_EQUAL(rejects.size(), 4U);
        BOOST_TEST(rejects[0] ==
                   (lines{"Version", "Month", "Region", "Measure", "Value", "Reason", "Source"}));
        BOOST_TEST(mentions(rejects[1][5], "'Coast' is a consolidation"));
        BOOST_TEST(mentions(rejects[2][6], "a.csv, line 4"));
        BOOST_TEST(rejects[3][4] == "200");
      },
      emulator::options(), "['Version':'Forecast', 'Month':'Jun', 'Measure':'Price'] = N: 1;");
}

BOOST_AUTO_TEST_CASE(a_clear_is_never_wider_than_it_says) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("target_clear_set_mdx_list":["{[Versoin].[Plan]}"])",
       "no dimension 'Versoin'; did you mean 'Version'?"},
      {R"("target_clear_set_mdx_list":["{[Version].[Plan], [Version].[Pln]}"])", "[Version].[Pln]"},
      {R"("target_clear_set_mdx_list":["{[Month].[Jan].Children}"])", "is empty"},
      {R"("target_clear_set_mdx_list":["{}"])", "names no [dimension]"},
      {R"("target_clear_set_mdx_list":["{[Month].[Jan]}", "{[Month].[Feb]}"])", "already a set on 'Month'"},
      {R"("target_clear_set_mdx_list":["{[Month].[Jan]} * {[Version].[Plan]}"])", "it holds tuples"},
      {R"("target_clear_set_mdx_list":["{[Version].[Actual,Plan]}"])",
       "is written {[Version].[Actual], [Version].[Plan]}"},
      {R"x("target_clear_set_mdx_list":["Except([Month].Members, {[Month].[Jan]})"])x",
       "holds that consolidation"},
      {R"x("target_clear_set_mdx_list":["[Month].[H1].Children - {[Month].[Jan]}"])x",
       "holds that consolidation"},
      {R"x("target_clear_set_mdx_list":["Except([Version].Members, {Version.Actuals})"])x",
       "so that it can be checked"},
      {R"("clear_target":true)", "clear_target: needs"}};
  on_every_path([&](books& b) {
    b.put(old_cells + "Plan,Apr,R10,Amount,4\n");
    b.file("a.csv", "Plan,Jun,R10,Amount,5\n");
    for (const auto& one : cases) {
      BOOST_TEST(mentions(error_of([&] { static_cast<void>(b.import(one.first)); }).what(), one.second));
    }
    BOOST_TEST(b.cells() == old_cells + "Plan,Apr,R10,Amount,4\n");

    BOOST_TEST(succeeded(b.import(
        R"x("target_clear_set_mdx_list":["{[Version].[Plan]}", "[Month].[H1].FirstChild", "{[Region].[Coast]}"])x")));
    BOOST_TEST(
        b.cells() ==
        "Actual,Jan,R10,Amount,1\nPlan,Feb,R30,Amount,3\nPlan,Apr,R10,Amount,4\nPlan,Jun,R10,Amount,5\n");
  });
}

BOOST_AUTO_TEST_CASE(a_job_without_any_value_clears_only_on_request) {
  on_every_path([](books& b) {
    b.put(old_cells);
    for (const std::string region : {"R10", "R20", "R30"}) b.file(region + ".csv", "");
    BOOST_TEST(ended(b.import(by_region).slices.at(2), failed, "allow_empty_source"));
    BOOST_TEST(b.cells() == old_cells);
    BOOST_TEST(succeeded(b.import(by_region + R"(,"allow_empty_source":true)")));
    BOOST_TEST(b.cells() == "Actual,Jan,R10,Amount,1\n");
  });
}

BOOST_AUTO_TEST_CASE(an_empty_value_empties_its_cell) {
  on_every_path([](books& b) {
    b.put(old_cells);
    b.file("a.csv", "Plan,Jan,R10,Amount,\nPlan,Feb,R20,Note,\nPlan,Feb,R30,Amount,0\n");
    BOOST_TEST(succeeded(b.import(R"("verify":true)")));
    BOOST_TEST(b.cells() == "Actual,Jan,R10,Amount,1\n");
  });
}

BOOST_AUTO_TEST_CASE(one_bad_file_keeps_its_whole_group_from_being_written) {
  on_every_path([](books& b) {
    b.put(old_cells);
    b.file("a.csv", "Plan,Jan,R10,Amount,9\n");
    b.file("b.csv", "Plan,Jan,R20,Amount,x\n");
    const report done = b.import(R"("target_clear_set_mdx_list":["{[Version].[Plan]}"])");
    BOOST_TEST(ended(done.slices.at(0), skipped, "b.csv, which failed"));
    BOOST_TEST(done.status() == failed);
    BOOST_TEST(b.cells() == old_cells);
  });
}

BOOST_AUTO_TEST_CASE(a_plan_shows_files_clears_groups_and_the_path_and_changes_nothing) {
  on_every_path([](books& b) {
    b.put(old_cells);
    b.file("Coast.csv", "Plan,Jan,R10,Amount,9\n");
    b.file("Inland.csv", "");
    b.folder.write("in/NewYork.csv", "Month,Value\n");
    const job_plan planned = b.plan(b.job(
        "import", R"("param_set_mdx_list":["{[Region].[Coast], [Region].[Inland], [Region].[New York]}"],)"
                  R"("clear_param_templates":["{[Region].[$Region]}"])"));
    BOOST_TEST(to_string(planned.write_path) == (b.path.is_by_file() ? "server_file" : "rest"));
    BOOST_TEST(planned.groups == 2U);
    BOOST_TEST(planned.collisions ==
               lines{"the slices of 'Coast' and 'Inland' both touch 'R20' of 'Region'"});
    BOOST_TEST(planned.slices.at(1).group == 0U);
    BOOST_TEST(planned.slices.at(1).clear->parts.at(0).elements == (lines{"R20", "R30"}));
    BOOST_TEST(planned.slices.at(1).problem.empty());
    BOOST_TEST(planned.slices.at(2).file == b.folder / "in/NewYork.csv");
    BOOST_TEST(mentions(planned.slices.at(2).problem, "no column 'Version'"));
    BOOST_TEST(b.cells() == old_cells);
  });
}

BOOST_AUTO_TEST_CASE(lists_pasted_from_manuals_get_the_valid_form) {
  books b;
  b.file("Coast.csv", "");
  const error failure = error_of(
      [&] { static_cast<void>(b.import(R"("param_set_mdx_list":["{[Region].[Region].['R10', 'R20']}"])")); });
  BOOST_TEST(is_error(failure, errc::unknown_name, "is written {[Region].[R10], [Region].[R20]}"));
  BOOST_TEST(mentions(b.import(R"("param_set_mdx_list":["{[Region].[Coast]}"])").warnings.at(0),
                      "{TM1FilterByLevel(Descendants([Region].[Region].[Coast]), 0)}"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
