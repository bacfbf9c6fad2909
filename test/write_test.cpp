#include <bit>
#include <cmath>
#include <filesystem>
#include <random>
#include <utility>

#include "model/dimension_index.hpp"
#include "support/books.hpp"
#include "text/escape.hpp"
#include "text/numbers.hpp"

namespace tm1flow::test {

namespace fs = std::filesystem;

BOOST_AUTO_TEST_SUITE(write_test)

using run_status::failed, run_status::partial, run_status::unknown;
namespace {

const std::string three_cells = "Plan,Jan,R10,Amount,1\nPlan,Feb,R10,Amount,2\nPlan,Mar,R10,Amount,3\n";
const std::string clear_plan = R"("target_clear_set_mdx_list":["{[Version].[Plan]}"])";

/// `List(Item, Measure)`, with these items and then `more` numbered ones.
lines add_list_cube(books& b, lines items, std::size_t more = 0) {
  for (std::size_t i = 0; i < more; ++i) items.push_back("Item number " + std::to_string(i));
  b.as_admin([&] {
    b.server.add_dimension("Item", items);
    b.server.add_cube("List", {"Item", "Measure"});
  });
  return items;
}

/// Imports `in/`, and gives what an export then makes of the cube.
std::string round_trip(books& b, const std::string& keys = {}) {
  BOOST_TEST(succeeded(b.import(R"("target_cube_name":"List","verify":true)" + keys)));
  const std::string mdx =
      R"("skip_zeros":true,"data_mdx":"SELECT [Measure].Members ON 0, [Item].Members ON 1 FROM [List]")";
  BOOST_TEST(succeeded(b.run(b.job("export", mdx))));
  return read_file(b.output() / "List.csv");
}

/// Lets `passing` requests that hold `text` through, and applies `what` to all after them.
void fail_after(harness& h, std::string text, std::size_t passing, fault what) {
  h.server.on_request([text = std::move(text), passing,
                       what = std::move(what)](const emulator::request& request) mutable {
    return holds(request, text) && std::exchange(passing, passing - std::size_t{passing > 0}) == 0 ? what
                                                                                                   : fault();
  });
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_double_arrives_bit_for_bit_in_any_locale) {
  std::vector<double> numbers{0.30000000000000004,
                              1e-20,
                              -2.5e21,
                              123456789012345.67,
                              1234.5,
                              -0.07,
                              1e15,
                              999999999999999.9,
                              1.7976931348623157e308,
                              -2.2250738585072014e-308,
                              1e-323,
                              9007199254740992.0,
                              0.001234};
  std::mt19937_64 random(1);
  while (numbers.size() < 400) {
    const auto any = std::bit_cast<double>(random());
    numbers.push_back(std::isfinite(any) && numbers.size() % 2 == 0
                          ? any
                          : static_cast<double>(random() % 10'000'000'000) / 107 + 1);
  }
  emulator::options options;
  options.decimal_comma = true;
  on_every_path(
      [&](books& b) {
        const lines items = add_list_cube(b, {}, numbers.size());
        std::string rows = "Item,Measure,Value\n";
        for (std::size_t i = 0; i < numbers.size(); ++i) {
          rows += items[i] + ",Amount," + text::number_text(numbers[i]) + '\n';
        }
        b.folder.write("in/a.csv", rows);
        BOOST_TEST(round_trip(b) == rows);
      },
      options);
}

BOOST_AUTO_TEST_CASE(names_and_text_arrive_byte_for_byte_through_import_and_export) {
  const std::pair<std::string, std::string> cells[] = {{R"("Pipe 3/4"", steel")", R"("said ""no""")"},
                                                       {"007", "\"one\r\n\r\ntwo\""},
                                                       {"7", "Q1–Q2 € 東京 🙂"},
                                                       {"1E3", "N/A"},
                                                       {"NA", "None"},
                                                       {"1.10", "007"},
                                                       {"Kid's", "\" ~010 padded \""},
                                                       {"#", "'=1+1"},
                                                       {"Tax %", "''=guarded"},
                                                       {"R&D?", "\"tab\there, ~\""},
                                                       {"A]B", "C"},
                                                       {"Run 09:30", "RP100"},
                                                       {"'-US$", "'+49 30"},
                                                       {"Zürich", R"("""")"}};
  on_every_path([&](books& b) {
    add_list_cube(b, {"Pipe 3/4\", steel", "007", "7", "1E3", "NA", "1.10", "Kid's", "#", "Tax %", "R&D?",
                      "A]B", "Run 09:30", "-US$", "Zürich"});
    std::string rows = "Item,Measure,Value\n";
    for (const auto& one : cells) {
      rows += one.first + ",Amount,-1.5\n" + one.first + ",Note," + one.second + '\n';
    }
    b.folder.write("in/a.csv", rows);
    BOOST_TEST(round_trip(b) == rows);
    BOOST_TEST(
        b.query("SELECT {[Item].[#]} ON 0 FROM [List] WHERE ([Measure].[Note])").ends_with(",'=1+1\n"));

    // Each of those names as a slice, in a query and in a clear.
    const std::string by_item = R"("param_set_mdx_list":["[Item].Members"],)";
    BOOST_TEST(succeeded(b.run(b.job(
        "export",
        by_item +
            R"x("target_csv_output_dir":"sliced","delimiter":";","decimal":",",)x"
            R"x("data_mdx_template":"SELECT [Measure].Members ON 0 FROM [List] WHERE ([Item].[$Item])")x"))));
    BOOST_TEST(
        round_trip(
            b,
            ',' + by_item +
                R"("source_directory":"sliced","decimal":",","clear_param_templates":["{[Item].[$Item]}"])") ==
        rows);
  });
}

BOOST_AUTO_TEST_CASE(elements_that_a_server_keeps_apart_by_the_case_of_an_accent_stay_apart) {
  model::dimension_index index("Item");
  index.add_hierarchy("Item");
  for (const char* name : {"Été", "été", "Ärger"}) index.add_element(name, model::element_type::numeric);
  BOOST_TEST(index.find("ÉT é") == 0U);
  BOOST_TEST(index.find("éTé") == 1U);
  BOOST_TEST(index.find("ÉTÉ") == model::no_element);
  BOOST_TEST(index.find("ärger") == 2U);
  BOOST_TEST(index.key_of(0) != index.key_of(1));
}

BOOST_AUTO_TEST_CASE(text_too_long_for_a_file_is_refused_there_and_goes_by_rest) {
  on_every_path([](books& b) {
    const std::string row = "Plan,Jan,R10,Note," + std::string(300'000, 'x') + '\n';
    b.file("a.csv", row);
    const report done = b.import();
    BOOST_TEST((b.path.is_by_file() ? ended(done.slices.at(0), failed, "use_blob: false") : succeeded(done)));
    BOOST_TEST((b.cells() == (b.path.is_by_file() ? "" : row)));
  });
}

BOOST_AUTO_TEST_CASE(attributes_text_on_totals_and_other_hierarchies_are_written) {
  on_every_path([](books& b) {
    b.as_admin([&] {
      add_attribute(b, "Region", "Weight", "Numeric", {});
      add_dimension(b, {{"Item", {"A"}, {}, {{"All", "A"}}},
                        {"Channel", {"A", "Web"}, {}, {{"All", "A"}, {"All", "Web"}}}});
      add_cube(b, "List", {"Item", "Measure"});
    });
    b.folder.write("in/a.csv", "Region,}ElementAttributes_Region,Value\nCoast,Weight,2.5\nR20,Label,South\n");
    BOOST_TEST(succeeded(b.import(R"("target_cube_name":"}ElementAttributes_Region","verify":true)")));
    BOOST_TEST(b.query("SELECT {([Region].[Coast], [}ElementAttributes_Region].[Weight]), ([Region].[South], "
                       "[}ElementAttributes_Region].[Label])} ON 0 "
                       "FROM [}ElementAttributes_Region]")
                   .ends_with("\nCoast,Weight,2.5\nR20,Label,South\n"));

    b.folder.write(
        "in/a.csv",
        "Item,Measure,Value\nAll,Note,default\nChannel:All,Note,channel\nWeb,Amount,4\nA,Amount,1\n");
    BOOST_TEST(round_trip(b) == "Item,Measure,Value\nAll,Amount,1\nAll,Note,default\nA,Amount,1\n");
    BOOST_TEST(
        b.query(
             "SELECT {[Measure].[Amount], [Measure].[Note]} ON 0 FROM [List] WHERE ([Item].[Channel].[All])")
            .ends_with("All,Amount,5\nAll,Note,channel\n"));
    b.folder.write("in/a.csv", "Item:Channel,Measure,Value\nA,Amount,2\n");
    round_trip(b, R"(,"target_clear_set_mdx_list":["{[Measure].[Amount]}"])");
    BOOST_TEST(b.query("SELECT {[Measure].[Amount]} ON 0 FROM [List] WHERE ([Item].[Channel].[All])")
                   .ends_with("All,Amount,2\n"));
  });
}

BOOST_AUTO_TEST_CASE(a_clear_of_thousands_of_listed_leaves_covers_exactly_those) {
  on_every_path([](books& b) {
    const lines items = add_list_cube(b, {}, 2500);
    write_cells(
        b, "List", {"Item", "Measure"},
        {{{items[1], "Amount"}, 1.0}, {{items[2400], "Amount"}, 2.0}, {{items[2499], "Amount"}, 3.0}});
    b.folder.write("in/a.csv", "Item,Measure,Value\n" + items[0] + ",Price,9\n");
    BOOST_TEST(round_trip(b, R"x(,"target_clear_set_mdx_list":["Head([Item].Members, 2499)"])x") ==
               "Item,Measure,Value\n" + items[0] + ",Price,9\n" + items[2499] + ",Amount,3\n");
  });
}

BOOST_AUTO_TEST_CASE(a_sandbox_and_the_base_never_touch_each_other) {
  on_every_path([](books& b) {
    b.put(three_cells);
    b.file("a.csv", "Plan,Jun,R20,Amount,7\n");
    BOOST_TEST(is_error(error_of([&] { static_cast<void>(b.import(R"("sandbox_name":"Try 1")")); }),
                        errc::unknown_name, "no sandbox 'Try 1'"));
    b.send({"POST", "Sandboxes", R"({"Name":"Try 1"})"});
    BOOST_TEST(succeeded(b.import(clear_plan + R"(,"sandbox_name":"try1","verify":true)")));
    BOOST_TEST(b.cells() == three_cells);
    BOOST_TEST(b.cells("Books", "Try 1") == "Plan,Jun,R20,Amount,7\n");

    BOOST_TEST(
        succeeded(b.copy(reading("[Version].[Plan]") +
                         R"(,"sandbox_name":"Try 1","target_sandbox_name":"","target_cube_name":"Other")")));
    BOOST_TEST(b.cells("Other") == "Plan,Jun,R20,Amount,7\n");
    b.file("a.csv", "Plan,Jun,R20,Amount,8\n");
    BOOST_TEST(succeeded(b.import(clear_plan)));
    BOOST_TEST(b.cells() == "Plan,Jun,R20,Amount,8\n");
    BOOST_TEST(b.cells("Books", "Try 1") == "Plan,Jun,R20,Amount,7\n");
  });
}

BOOST_AUTO_TEST_CASE(the_transaction_log_is_left_alone_or_switched_once_and_restored) {
  for (const bool use_blob : {true, false}) {
    books b({"version 11", emulator::product_version::v11, use_blob});
    const auto logging = [&] {
      return b.query(
          "SELECT {[}CubeProperties].[Logging]} ON 0 FROM [}CubeProperties] WHERE ([}Cubes].[Books])");
    };
    write_cells(b, "}CubeProperties", {"}Cubes", "}CubeProperties"}, {{{"Books", "Logging"}, "YES"}});
    b.file("Jan.csv", "Plan,Jan,R10,Amount,1\n");
    b.file("Feb.csv", "Plan,Feb,R10,Amount,x\n");
    const std::string keys = R"("param_set_mdx_list":["{[Month].[Jan], [Month].[Feb]}"])";
    b.record();
    BOOST_TEST(b.import(keys).cells_written() == 1U);
    BOOST_TEST(b.recorded("CubeProperties").empty());
    BOOST_TEST(b.import(keys + R"(,"deactivate_transaction_log":true)").cells_written() == 1U);
    const lines switches = b.recorded("CubeProperties')/tm1.UpdateCells");
    BOOST_REQUIRE_EQUAL(switches.size(), 2U);
    BOOST_TEST(mentions(switches[0], R"("Value":"NO")"));
    BOOST_TEST(logging().ends_with(",YES\n"));
  }
}

BOOST_AUTO_TEST_CASE(requests_shrink_to_the_servers_limit_and_a_file_that_cannot_changes_nothing) {
  emulator::options options;
  options.max_request_bytes = 12'000;
  on_every_path(
      [](books& b) {
        std::string rows = "Item,Measure,Value\n";
        for (const std::string& item : add_list_cube(b, {}, 1000)) rows += item + ",Amount,1\n";
        b.folder.write("in/a.csv", rows);
        if (!b.path.is_by_file() || b.path.version == emulator::product_version::v12) {
          BOOST_TEST((round_trip(b) == rows));
          return;
        }
        write_cells(b, "List", {"Item", "Measure"}, {{{"Item number 0", "Amount"}, 5.0}});
        const report done =
            b.import(R"("target_cube_name":"List","target_clear_set_mdx_list":["[Measure].Members"])");
        BOOST_TEST(ended(done.slices.at(0), failed, "use smaller slices, or use_blob: false"));
        BOOST_TEST(b.query("SELECT {[Item].[Item number 0]} ON 0 FROM [List]").ends_with(",5\n"));
      },
      options);
}

BOOST_AUTO_TEST_CASE(a_lost_reply_never_doubles_an_increment) {
  on_every_path([](books& b) {
    b.put(three_cells);
    b.file("a.csv", "Plan,Jan,R10,Amount,5\n");
    b.inject(any_write(b.path), {fault::kind::drop_after});
    const slice_report slice = b.import(R"("increment":true)").slices.at(0);
    BOOST_TEST(b.cells().starts_with("Plan,Jan,R10,Amount,6\n"));
    BOOST_TEST(slice.status == (b.path.is_by_file() ? unknown : run_status::succeeded));
    BOOST_TEST(fs::exists(slice.unwritten_file) == b.path.is_by_file());

    b.inject(any_write(b.path), {fault::kind::bad_gateway_after});
    BOOST_TEST(succeeded(b.import(clear_plan)));
    BOOST_TEST(b.cells() == "Plan,Jan,R10,Amount,5\n");
  });
}

BOOST_AUTO_TEST_CASE(a_job_that_is_stopped_after_a_lost_reply_does_not_claim_that_nothing_changed) {
  on_every_path([](books& b) {
    b.close();
    b.config.retry_delay = 1h;
    b.file("a.csv", three_cells);
    b.inject(any_write(b.path), {fault::kind::drop_after});
    auto running = b.start(b.job("import"));
    wait_until([&] { return b.cells() == three_cells; });
    running.cancel();
    const run_status status = running.get().status();
    BOOST_TEST(status == unknown);
  });
}

BOOST_AUTO_TEST_CASE(a_load_with_one_bad_record_is_rolled_back_with_its_clear) {
  books b;
  b.put(three_cells);
  b.file("a.csv", "Plan,Apr,R10,Amount,4\nPlan,Apr,New York,Amount,5\n");
  b.server.lock_process("", true);
  auto running = b.start(b.job("import", clear_plan));
  wait_until([&] { return b.server.count().running_processes == 1; });
  b.send({"DELETE", "Dimensions('Region')/Hierarchies('Region')/Elements('New York')"});
  b.server.lock_process("", false);
  BOOST_TEST(ended(running.get().slices.at(0), failed,
                   "a.csv, line 3: the cell ('Plan', 'Apr', 'New York', 'Amount')"));
  BOOST_TEST(b.cells() == three_cells);
  BOOST_TEST(b.server_is_clean());
}

BOOST_AUTO_TEST_CASE(a_process_that_the_server_restarts_counts_everything_once) {
  emulator::options options;
  options.restart_processes = true;
  books b({"files both ways", emulator::product_version::v11, true}, options,
          "['Version':'Forecast', 'Month':'Jan'] = N: 1;");
  b.put(three_cells);
  const report done =
      b.copy(reading("[Version].[Plan]") +
             R"(,"increment":true,"skip_non_updateable":true,)"
             R"("mapping_steps":[{"method":"replace","mapping":{"Version":{"Plan":"Forecast"}}}])");
  BOOST_TEST(done.slices.at(0).cells_read == 3U);
  BOOST_TEST(done.slices.at(0).cells_rejected == 1U);
  BOOST_TEST(b.cells() == three_cells + "Forecast,Feb,R10,Amount,2\nForecast,Mar,R10,Amount,3\n");
}

BOOST_AUTO_TEST_CASE(a_rest_write_that_breaks_off_is_partial_and_keeps_the_old_cells_and_the_new) {
  books b({"by REST", emulator::product_version::v11, false});
  b.put("Plan,Jun,R10,Amount,9\n");
  b.file("a.csv", three_cells);
  fail_after(b, "tm1.UpdateCells", 1, reply_with("500 Internal Server Error"));
  const report done = b.import(clear_plan + R"(,"max_batch_bytes":1)");
  BOOST_TEST(ended(done.slices.at(0), partial, "1 cell had been changed by then"));
  BOOST_TEST(done.status() == partial);
  BOOST_TEST(b.cells() == "Plan,Jan,R10,Amount,1\nPlan,Jun,R10,Amount,9\n");

  b.server.on_request({});
  BOOST_TEST(succeeded(b.import(clear_plan + R"(,"source_directory":"state/unwritten")")));
  BOOST_TEST(b.cells() == three_cells);
}

BOOST_AUTO_TEST_CASE(a_refused_rest_batch_is_narrowed_to_its_cell) {
  books b({"by REST", emulator::product_version::v11, false});
  b.file("a.csv", three_cells);
  b.inject("Elements('Feb')",
           reply_with("400 Bad Request", R"({"error":{"message":"CubeCellWriteStatusElementLocked"}})"), 100);
  const slice_report slice = b.import().slices.at(0);
  BOOST_TEST(ended(slice, partial,
                   "line 3: the cell ('Plan', 'Feb', 'R10', 'Amount') of 'Books' cannot be written"));
  BOOST_TEST(ended(slice, partial, "ElementLocked"));
  BOOST_TEST(b.import(R"("skip_non_updateable":true)").slices.at(0).sum_rejected == 2.0);
  BOOST_TEST(b.cells() == "Plan,Jan,R10,Amount,1\nPlan,Mar,R10,Amount,3\n");
}

BOOST_AUTO_TEST_CASE(verify_finds_a_write_that_the_server_only_claimed) {
  on_every_path([](books& b) {
    b.put("Plan,Jun,R10,Amount,9\n");
    const fault claim = reply_with("200 OK", R"({"ProcessExecuteStatusCode":"CompletedSuccessfully"})");
    b.file("a.csv", three_cells);
    b.inject(any_write(b.path), claim, 100);
    BOOST_TEST(ended(b.import(clear_plan + R"(,"verify":true)").slices.at(0), partial,
                     "in 4 cells. ('Plan', 'Jan', 'R10', 'Amount') holds 0 instead of 1"));
  });
}

BOOST_AUTO_TEST_CASE(a_read_by_file_gives_what_json_gives) {
  const std::string axes =
      " ON 0, {[Region].[North], [Region].[Coast].Children, [Region].[Coast]} ON 1 FROM [Books] WHERE "
      "([Version].[Plan])";
  const std::string queries[] = {
      "SELECT [Month].[Q1].Children * [Measure].Members" + axes,
      "SELECT NON EMPTY [Measure].Members * {[Month].[Jan]} DIMENSION PROPERTIES MEMBER_NAME -- all\\n" +
          axes,
      "WITH MEMBER [Measure].[Seven] AS 7 SELECT {[Measure].[Seven], [Measure].[Note]}" + axes,
      "SELECT {[Month].[Jan].Children}" + axes};
  for (const auto version : {emulator::product_version::v11, emulator::product_version::v12}) {
    books b({"either", version}, emulator::options(), "['Measure':'Price'] = N: ['Measure':'Amount'] / 3;");
    b.put(three_cells + "Plan,Jan,R20,Note,a note\n");
    for (const std::string& mdx : queries) {
      for (const std::string keys :
           {R"("aliases":{"Region":"Label"})", R"("skip_zeros":true)",
            R"("skip_consolidated_cells":true,"skip_rule_derived_cells":true,"skip_zeros":true)"}) {
        const auto exported = [&](const std::string& use_blob) {
          std::string all = keys;
          all.append(R"(,"data_mdx":")").append(mdx).append(R"(","use_blob":)").append(use_blob);
          BOOST_TEST(succeeded(b.run(b.job("export", all))));
          auto rows = parse_csv(read_file(b.output() / "Books.csv"));
          for (lines& row : rows) row.back() = row.back() == "0" ? "" : row.back();
          return rows;
        };
        BOOST_TEST((exported("true") == exported("false")), mdx << ' ' << keys);
      }
    }
    BOOST_TEST(b.server_is_clean());
  }
}

BOOST_AUTO_TEST_CASE(a_read_by_file_fails_on_a_cell_in_error_and_without_admin_rights) {
  books b({"by file", emulator::product_version::v11, true}, emulator::options(),
          "['Month':'Feb', 'Measure':'Price'] = N: 1 / ['Measure':'Amount'];");
  const any_job job = b.job("export", reading("[Version].[Plan]"));
  BOOST_TEST(
      ended(b.run(job).slices.at(0), failed, "('Feb', 'R10', 'Price') of 'Books' has no usable value"));
  BOOST_TEST(b.server_is_clean());
  books clerk(write_paths().back());
  BOOST_TEST(is_error(error_of([&] { static_cast<void>(clerk.run(job)); }), errc::invalid_argument,
                      "use_blob: files need"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
