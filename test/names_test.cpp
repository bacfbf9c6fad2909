#include "support/model.hpp"
#include "text/escape.hpp"

namespace tm1flow::test {

BOOST_FIXTURE_TEST_SUITE(names_test, harness)

namespace {

const std::string january_amounts = " ON 0 FROM [Plan] WHERE ([Month].[Jan], [Item].[Amount])";

/// A cube over `Key` and `Kind` whose amounts are 1, 2, 3… and a job with a slice for each key.
export_job job_over_keys(harness& h, const std::string& cube, const lines& keys) {
  add_dimension(h, {{"Key", keys}});
  add_dimension(h, {{"Kind", {"Amount"}}});
  add_cube(h, cube, {"Key", "Kind"});
  std::vector<cell> cells;
  for (const auto& key : keys) {
    cells.emplace_back(lines{key, "Amount"}, static_cast<double>(cells.size() + 1));
  }
  write_cells(h, cube, {"Key", "Kind"}, cells);

  export_job job = h.monthly_export();
  job.param_set_mdx_list = {"{[Key].Members}"};
  job.data_mdx_template = "SELECT {[Key].[$Key]} ON 0 FROM " + text::mdx_name(cube);
  job.skip_zeros = true;
  return job;
}

void check_each_key_reaches_its_cell(const report& done, const lines& keys) {
  BOOST_REQUIRE_EQUAL(done.slices.size(), keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    BOOST_REQUIRE_MESSAGE(!done.slices[i].error, keys[i]);
    const auto rows = parse_csv(read_file(done.slices[i].file));
    BOOST_REQUIRE_EQUAL(rows.size(), 2U);
    BOOST_TEST(rows[1] == (lines{keys[i], "Amount", std::to_string(i + 1)}),
               boost::test_tools::per_element());
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(names_that_look_like_values_stay_distinct_text) {
  const lines keys{"007", "7", "1E3", "NA", "1.10", "null"};
  check_each_key_reaches_its_cell(run(job_over_keys(*this, "C", keys)), keys);
}

BOOST_AUTO_TEST_CASE(names_that_break_syntax_work_as_elements_and_slice_keys) {
  const lines keys{"Kid's", "#",    "Tax %",         "R&D?",        "A]B", "Run 09:30", "Pipe 3/4\", steel",
                   "$Key",  "a\\b", "x]},{[Key].[#", "Zürich 東京", "%2F", "Maße",      "Masse"};
  check_each_key_reaches_its_cell(run(job_over_keys(*this, "C", keys)), keys);
}

BOOST_AUTO_TEST_CASE(names_that_break_syntax_work_as_cube_names) {
  for (const std::string cube : {"#", "Tax %", "R&D", "A]B"}) {
    BOOST_TEST_INFO_SCOPE(cube);
    harness h;
    const lines keys{cube};
    check_each_key_reaches_its_cell(h.run(job_over_keys(h, cube, keys)), keys);
  }
  // TM1 lets no new cube have these names, but its refusal shows that they arrive whole, in a URL and in MDX.
  for (const std::string cube : {"Kid's", "R&D?"}) {
    for (const bool asks_about_rules : {true, false}) {
      query_options options;
      options.skip_zeros = asks_about_rules;
      const error failure = error_of([&] { query("SELECT {} ON 0 FROM [" + cube + ']', options); });
      BOOST_TEST(mentions(failure.server_text(), cube));
      BOOST_TEST(mentions(failure.what(), asks_about_rules ? "HTTP 404 from GET" : "/ExecuteMDX"));
    }
  }
}

BOOST_AUTO_TEST_CASE(file_names_stay_inside_their_folder_on_every_system) {
  export_job job =
      job_over_keys(*this, "C", {"..", "../../up", "/root", "a\\b", "CON", "nul.x", "50%", "Q?", "dot."});
  job.target_csv_file_name = "${Key}/$Key.csv";
  BOOST_TEST(run(job).succeeded());
  BOOST_TEST(list_files(folder.path) ==
             "out/%2E%2E/%2E..csv\nout/%2E.%2F..%2Fup/%2E.%2F..%2Fup.csv\nout/%2Froot/%2Froot.csv\n"
             "out/%43ON/%43ON.csv\nout/%6Eul.x/%6Eul.x.csv\nout/50%25/50%25.csv\nout/Q%3F/Q%3F.csv\n"
             "out/a%5Cb/a%5Cb.csv\nout/dot%2E/dot..csv\n");
}

BOOST_AUTO_TEST_CASE(names_are_principal_unless_an_alias_is_chosen) {
  add_plan_cube(*this);
  export_job job = monthly_export();
  job.param_set_mdx_list = {"{[Area].[North]}"};
  job.data_mdx_template = "SELECT {[Area].[North], [Area].[R20], [Area].[$Area]}" + january_amounts;
  BOOST_TEST(run(job).succeeded());
  BOOST_TEST(read_file(output() / "Plan_R10.csv") ==
             "Area,Month,Item,Value\nR10,Jan,Amount,10.5\nR20,Jan,Amount,20\n");

  job.aliases["area"] = "label";
  BOOST_TEST(run(job).succeeded());
  BOOST_TEST(read_file(output() / "Plan_R10.csv") ==
             "Area,Month,Item,Value\nNorth,Jan,Amount,10.5\nR20,Jan,Amount,20\n");
  BOOST_TEST(server_is_clean());
}

BOOST_AUTO_TEST_CASE(only_a_real_alias_of_a_real_column_can_be_chosen) {
  add_plan_cube(*this);
  add_attribute(*this, "Area", "Manager", "String", {{"R10", "Same"}, {"R20", "Same"}});
  query_options options;
  const auto attempt = [&] { query("SELECT {[Area].[R10]}" + january_amounts, options); };
  options.aliases = {{"Area", "Manager"}};
  BOOST_TEST(is_error(error_of(attempt), errc::unknown_name, "no alias 'Manager'. It has 'Label'"));
  options.aliases = {{"Region", "Name"}};
  BOOST_TEST(is_error(error_of(attempt), errc::unknown_name, "no column 'Region'"));
}

BOOST_AUTO_TEST_CASE(two_hierarchies_of_one_dimension_are_two_columns) {
  add_plan_cube(*this);
  BOOST_TEST(
      query("SELECT {[Area].[Channel].[Shops]} * {[Area].[Area].[Coast], [Area].[Area].[Inland]}" +
            january_amounts) ==
      "Area,Area:Channel,Month,Item,Value\nCoast,Shops,Jan,Amount,10.5\nInland,Shops,Jan,Amount,-30\n");
  query_options options;
  options.aliases["Area:Channel"] = "Label";
  BOOST_TEST(query("SELECT [Area].[Channel].[Shops].Children" + january_amounts, options) ==
             "Area:Channel,Month,Item,Value\nNorth,Jan,Amount,10.5\nR30,Jan,Amount,-30\n");
}

BOOST_AUTO_TEST_CASE(a_dimension_called_value_does_not_share_the_value_columns_header) {
  server.add_dimension("Value", {"Net"});
  server.add_cube("Odd", {"Version", "Value"});
  BOOST_TEST(query("SELECT {[Version].[Plan]} ON 0 FROM [Odd]") == "Version,Value:Value,Value\nPlan,Net,\n");
}

BOOST_AUTO_TEST_CASE(a_misspelt_member_is_an_error_though_the_server_ignores_it) {
  add_plan_cube(*this);
  for (const std::string set :
       {"{[Area].[R10], [Area].[R99]}", "[Area].[Area].[R99].Children", "Descendants([Area].[R99])",
        "{[Area].[R10]} + [Area].[R99]", "[Area].[R99]"}) {
    BOOST_TEST(is_error(error_of([&] { query(std::string("SELECT ").append(set).append(january_amounts)); }),
                        errc::unknown_name, "[R99]"),
               set);
    BOOST_TEST(server_is_clean());
  }
  query_options unchecked;
  unchecked.check_names = false;
  BOOST_TEST(parse_csv(query("SELECT {[Area].[R10], [Area].[R99]}" + january_amounts, unchecked)).size() ==
             2U);
}

BOOST_AUTO_TEST_CASE(a_misspelt_member_cannot_replace_good_files_or_drop_slices) {
  export_job job = monthly_export();
  BOOST_TEST(run(job).succeeded());
  const std::string good = read_file(output() / "Sales_2024-01.csv");

  job.data_mdx_template = "SELECT {[Version].[Actul]} ON 0 FROM [Sales] WHERE ([Period].[$Period])";
  const report done = run(job);
  for (const slice_report& slice : done.slices) {
    BOOST_TEST(is_error(slice.error.value(), errc::unknown_name, "[Actul]"));
  }
  BOOST_TEST(read_file(output() / "Sales_2024-01.csv") == good);

  job.param_set_mdx_list = {"{[Period].[2024-01], [Period].[2024-13]}"};
  BOOST_TEST(is_error(error_of([&] { return run(job); }), errc::unknown_name,
                      "set 1: the MDX names [Period].[2024-13]"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
