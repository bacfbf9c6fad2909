#include "support/model.hpp"

namespace tm1flow::test {
namespace fs = std::filesystem;

BOOST_FIXTURE_TEST_SUITE(export_test, harness)

namespace {

export_job plan_by_month(harness& h) {
  add_plan_cube(h);
  export_job job = h.monthly_export();
  job.param_set_mdx_list = {"{[Month].Members}"};
  job.data_mdx_template =
      "SELECT [Item].Members ON 0, {[Area].[Coast].Children, [Area].[Inland].Children} ON 1 FROM [Plan] "
      "WHERE ([Month].[$Month])";
  job.skip_zeros = true;
  return job;
}

const std::string january =
    "Area,Month,Item,Value\nR10,Jan,Amount,10.5\nR10,Jan,Note,007\nR20,Jan,Amount,20\nR30,Jan,Amount,-30\n";

}  // namespace

BOOST_AUTO_TEST_CASE(each_slice_has_a_file_and_figures_that_match_it) {
  const report done = run(plan_by_month(*this));
  BOOST_TEST(done.succeeded());
  BOOST_TEST(list_files(output()) == "Plan_Feb.csv\nPlan_Jan.csv\n");
  BOOST_TEST(read_file(output() / "Plan_Jan.csv") == january);
  BOOST_TEST(read_file(output() / "Plan_Feb.csv") == "Area,Month,Item,Value\nR20,Feb,Amount,2\n");

  const slice_report& first = done.slices.at(0);
  BOOST_TEST(first.file == output() / "Plan_Jan.csv");
  BOOST_TEST(first.cells_read == 4U);
  BOOST_TEST(first.cells_repeated == 1U);
  BOOST_TEST(first.cells_written == 4U);
  BOOST_TEST(first.sum_written == 0.5);
  BOOST_TEST(done.cells_written() == 5U);
  BOOST_TEST(server_is_clean());
}

BOOST_AUTO_TEST_CASE(a_sum_keeps_small_amounts_beside_large_ones) {
  export_job job = plan_by_month(*this);
  write_cells(*this, "Plan", {"Area", "Month", "Item"},
              {{{"R10", "Feb", "Amount"}, 1e17}, {{"R30", "Feb", "Amount"}, -1e17}});
  BOOST_TEST(run(job).slices.at(1).sum_written == 2.0);
}

BOOST_AUTO_TEST_CASE(slices_are_the_cross_product_without_repeats_last_set_fastest) {
  export_job job = plan_by_month(*this);
  job.param_set_mdx_list = {"{[Month].[Feb], [Month].[Jan], [Month].[feb]}",
                            "{[Area].[Coast].Children, [Area].[Inland].Children}"};
  job.data_mdx_template = "SELECT {[Area].[${Area}]} ON 0 FROM [Plan] WHERE ([Month].[$month])";
  std::string order;
  for (const slice_report& slice : run(job).slices) order += slice.file.stem().string() + ' ';
  BOOST_TEST(order == "Plan_Feb_R10 Plan_Feb_R20 Plan_Feb_R30 Plan_Jan_R10 Plan_Jan_R20 Plan_Jan_R30 ");
  // An empty slice has a file too, so that an earlier run's does not stay.
  BOOST_TEST(read_file(output() / "Plan_Feb_R10.csv") == "Area,Month,Item,Value\n");
}

BOOST_AUTO_TEST_CASE(no_sets_is_one_slice_and_an_empty_set_is_none) {
  export_job job = plan_by_month(*this);
  job.param_set_mdx_list = {"{[Month].[Jan].Children}"};
  BOOST_TEST(run(job).slices.empty());

  job.param_set_mdx_list.clear();
  job.data_mdx_template.clear();
  job.data_mdx =
      "WITH MEMBER [Item].[US$ $x] AS 1 SELECT {[Item].[US$ $x]} ON 0 FROM [Plan] WHERE ([Area].[R10], "
      "[Month].[Jan])";
  BOOST_TEST(run(job).succeeded());
  BOOST_TEST(read_file(output() / "Plan.csv") == "Area,Month,Item,Value\nR10,Jan,US$ $x,1\n");
}

BOOST_AUTO_TEST_CASE(a_set_that_arrives_short_is_no_plan) {
  inject("SetExpression", reply_with("200 OK", R"({"Ordinal":1,"Cardinality":3,"Tuples":[]})"));
  BOOST_TEST(error_of([&] { return run(monthly_export()); }).code() == errc::protocol);
}

BOOST_AUTO_TEST_CASE(the_cube_can_be_the_slice) {
  add_plan_cube(*this);
  export_job job = monthly_export();
  job.param_set_mdx_list = {"{[}Cubes].[Plan]}"};
  job.data_mdx_template = "SELECT {[Area].[R10]} ON 0 FROM [${}Cubes}]";
  job.target_csv_file_name = "${}Cubes}.csv";
  BOOST_TEST(run(job).cells_written() == 1U);
  BOOST_TEST(list_files(output()) == "Plan.csv\n");
}

BOOST_AUTO_TEST_CASE(the_format_options_reach_the_file) {
  export_job job = plan_by_month(*this);
  write_cells(*this, "Plan", {"Area", "Month", "Item"},
              {{{"R20", "Feb", "Amount"}, -2.5}, {{"R20", "Feb", "Note"}, "=1.5\r\n\"x\""}});
  job.decimal = ',';
  BOOST_TEST(run(job).succeeded());
  BOOST_TEST(read_file(output() / "Plan_Feb.csv") ==
             "Area;Month;Item;Value\nR20;Feb;Amount;-2,5\nR20;Feb;Note;\"'=1.5\r\n\"\"x\"\"\"\n");
}

BOOST_AUTO_TEST_CASE(facts_about_the_model_are_fetched_once_for_a_job) {
  export_job job = monthly_export();
  job.data_mdx_template = "SELECT [Region].[EU].Children ON 0 FROM [Sales] WHERE ([Period].[$Period])";
  job.skip_zeros = job.skip_consolidated_cells = true;
  job.aliases["Region"] = "Name";
  record();
  BOOST_TEST(run(job).succeeded());
  for (const char* fact :
       {"Rules", "ActiveUser", "/ElementAttributes", "}ElementAttributes_", "Head({[Region].[EU]}"}) {
    BOOST_TEST(recorded(fact).size() == 1U, fact);
  }
  BOOST_TEST(recorded("NON EMPTY").size() == 12U);
}

BOOST_AUTO_TEST_CASE(a_wrong_job_is_refused_before_any_request) {
  const auto refusal = [&](auto change) {
    export_job job = monthly_export();
    change(job);
    return error_of([&] { return run(job); });
  };
  const auto with_template = [&](const std::string& where) {
    return refusal([&](auto& job) { job.data_mdx_template = one_cell + where; });
  };
  const errc invalid = errc::invalid_argument;
  BOOST_TEST(is_error(with_template(" WHERE [Period].[$Perod]"), invalid,
                      "unknown placeholder $Perod. param_set_mdx_list gives ${Period}"));
  BOOST_TEST(is_error(with_template(" -- [$Period]"), invalid, "does not use ${Period}"));
  BOOST_TEST(is_error(with_template(" WHERE [Period].$Period"), invalid, "inside brackets"));
  BOOST_TEST(is_error(with_template(" WHERE [Period].[${Period]"), invalid, "${ is not closed"));
  BOOST_TEST(is_error(refusal([](auto& job) { job.param_set_mdx_list.push_back("{[period].[2025]}"); }),
                      invalid, "already a set on"));
  BOOST_TEST(is_error(refusal([](auto& job) { job.max_workers = 0; }), invalid, "max_workers"));
  BOOST_TEST(is_error(refusal([](auto& job) { job.delimiter = job.decimal = ','; }), invalid, "delimiter"));
  for (const char* name : {"../$Period.csv", "/tmp/$Period.csv", "$Period/"}) {
    BOOST_TEST(is_error(refusal([&](auto& job) { job.target_csv_file_name = name; }), invalid,
                        "inside target_csv_output_dir"));
  }
  BOOST_TEST(server.count().connections == 0U);

  BOOST_TEST(is_error(refusal([](auto& job) { job.target_csv_file_name = "all.csv"; }), invalid,
                      "('2024-01') and ('2024-02') would both write"));
  BOOST_TEST(
      is_error(refusal([](auto& job) { job.target_csv_file_name = std::string(250, 'x') + "$Period"; }),
               invalid, "255 bytes"));
  BOOST_TEST(is_error(refusal([](auto& job) { job.param_set_mdx_list[0] += " * [Version].Members"; }),
                      invalid, "tuples"));
  BOOST_TEST(server.count().queries == 0U);
  BOOST_TEST(!fs::exists(output()));
}

BOOST_AUTO_TEST_CASE(a_reply_that_is_always_cut_short_leaves_the_old_file_whole) {
  BOOST_TEST(run(monthly_export()).succeeded());
  const std::string files = list_files(output());
  const std::string old = read_file(output() / "Sales_2024-02.csv");
  inject("[2024-02]", cut_among_the_cells, 100);
  const report done = run(monthly_export());
  BOOST_TEST(is_error(done.slices[1].error.value(), errc::connection_lost, "cut short"));
  BOOST_TEST(done.slices[1].attempts == 6U);
  BOOST_TEST(done.slices[1].cells_read > 0U);
  BOOST_TEST(read_file(output() / "Sales_2024-02.csv") == old);
  BOOST_TEST(list_files(output()) == files);
}

BOOST_AUTO_TEST_CASE(a_reply_that_breaks_off_just_after_its_id_leaves_no_cellset) {
  for (const bool tls : {false, true}) {
    emulator::options options;
    options.tls = tls;
    harness h(options);
    h.inject(any_query, {fault::kind::cut_body, 400}, 5);
    BOOST_TEST(h.run(h.monthly_export()).succeeded());
    BOOST_TEST(h.server_is_clean());
  }
}

BOOST_AUTO_TEST_CASE(a_replaced_file_keeps_its_permissions) {
  const auto secret = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("out/Plan_Jan.csv", "old"), secret);
  BOOST_TEST(run(plan_by_month(*this)).succeeded());
  BOOST_TEST(read_file(output() / "Plan_Jan.csv") == january);
  BOOST_TEST((fs::status(output() / "Plan_Jan.csv").permissions() == secret));
}

BOOST_AUTO_TEST_CASE(a_place_that_cannot_be_written_is_named) {
  export_job job = plan_by_month(*this);
  fs::create_directories(output() / "Plan_Jan.csv");
  BOOST_TEST(is_error(run(job).slices.at(0).error.value(), errc::file, "Plan_Jan.csv"));
  BOOST_TEST(server_is_clean());

  job.target_csv_output_dir = folder.write("a_file", "") / "below";
  BOOST_TEST(is_error(error_of([&] { return run(job); }), errc::file, "a_file/below"));
}

BOOST_AUTO_TEST_CASE(a_view_that_is_too_large_fails_once_and_exports_whole_in_slices) {
  emulator::options options;
  options.max_view_cells = 1000;
  harness h(options);
  lines accounts;
  for (int i = 0; i < 500; ++i) accounts.push_back("A" + std::to_string(i));
  h.server.add_dimension("Account", accounts);
  h.server.add_dimension("Month", {"1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"});
  h.server.add_cube("Ledger", {"Month", "Account"});
  h.server.fill_cube("Ledger", [](auto) { return 1.0; });

  export_job job = h.monthly_export();
  job.param_set_mdx_list.clear();
  job.data_mdx_template = "SELECT [Month].Members ON 0, [Account].Members ON 1 FROM [Ledger]";
  const report whole = h.run(job);
  BOOST_TEST(
      is_error(whole.slices.at(0).error.value(), errc::server, "smaller slices with param_set_mdx_list"));
  BOOST_TEST(whole.slices[0].attempts == 1U);
  BOOST_TEST(list_files(h.output()).empty());

  job.param_set_mdx_list = {"[Month].Members"};
  job.data_mdx_template = "SELECT {[Month].[$Month]} ON 0, [Account].Members ON 1 FROM [Ledger]";
  BOOST_TEST(h.run(job).cells_written() == 6000U);
}

BOOST_AUTO_TEST_CASE(skip_zeros_keeps_a_sparse_view_small_on_the_server) {
  emulator::options options;
  options.max_view_cells = 6;
  harness h(options);
  export_job job = plan_by_month(h);
  job.skip_consolidated_cells = true;
  BOOST_TEST(h.run(job).slices.at(1).cells_written == 1U);
}

BOOST_AUTO_TEST_CASE(fifty_exports_of_which_every_fifth_breaks_off_leave_no_cellset) {
  config.max_retries = 0;
  export_job job = monthly_export();
  job.param_set_mdx_list = {"{[Period].[2024-01]}"};
  for (int i = 1; i <= 50; ++i) {
    if (i % 5 == 0) inject(any_query, cut_among_the_cells);
    BOOST_TEST(run(job).succeeded() == (i % 5 != 0));
  }
  BOOST_TEST(server_is_clean());
  BOOST_TEST(server.count().logins == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
