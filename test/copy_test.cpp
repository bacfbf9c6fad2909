#include <stdexcept>
#include <utility>

#include "support/books.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(copy_test)

using run_status::failed, run_status::unknown;
namespace {

const std::string actuals =
    "Actual,Jan,R10,Amount,100\nActual,Jan,R10,Note,Approved by "
    "CFO\nActual,Feb,R10,Amount,200\nActual,Mar,R10,Amount,300\n";
const std::string by_month =
    reading("[Version].[Actual], [Month].[$Month]", R"("{[Month].[Q1].Children, [Month].[jan]}")");
const std::string to_other = R"(,"target_cube_name":"Other")";
const std::string clear_month = R"(,"clear_param_templates":["{[Month].[$Month]}"])";

std::string replacing(const std::string& mapping) {
  return R"(,"mapping_steps":[{"method":"replace","mapping":{)" + mapping + "}}]";
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_version_is_copied_within_its_cube_and_only_numbers_are_scaled) {
  on_every_path([](books& b) {
    b.put(actuals + "Forecast,Feb,R30,Amount,7\nForecast,Apr,R30,Amount,8\n");
    const std::string keys =
        by_month + replacing(R"("version":{"ACTUAL":"Forecast"})") +
        R"(,"value_function":{"multiply":2},"clear_param_templates":["{[Version].[Forecast]}","{[Month].[$Month]}"])";
    BOOST_TEST(b.plan(b.job("copy", keys)).groups == (b.path.is_admin ? 3U : 1U));
    const report done = b.copy(keys);
    BOOST_TEST(succeeded(done));
    BOOST_TEST(b.cells() == actuals +
                                "Forecast,Jan,R10,Amount,200\nForecast,Jan,R10,Note,Approved by "
                                "CFO\nForecast,Feb,R10,Amount,400\n"
                                "Forecast,Mar,R10,Amount,600\nForecast,Apr,R30,Amount,8\n");
    BOOST_TEST(done.slices.size() == 3U);
    BOOST_TEST(done.slices.at(0).sum_read == 100.0);
    BOOST_TEST(done.slices.at(0).sum_written == 200.0);
  });
}

BOOST_AUTO_TEST_CASE(a_clear_that_overlaps_the_source_comes_after_reading_it) {
  on_every_path([](books& b) {
    b.put(actuals);
    BOOST_TEST(succeeded(b.copy(by_month + replacing(R"("Month":{"Jan":"Feb","Feb":"Mar","Mar":"Apr"})") +
                                clear_month + R"(,"max_workers":1)")));
    BOOST_TEST(b.cells() ==
               "Actual,Feb,R10,Amount,100\nActual,Feb,R10,Note,Approved by "
               "CFO\nActual,Mar,R10,Amount,200\nActual,Apr,R10,Amount,300\n");
    BOOST_TEST(list_files(b.folder.path).empty());
  });
}

BOOST_AUTO_TEST_CASE(slices_that_are_mapped_to_one_cell_are_summed_also_as_increments) {
  on_every_path([](books& b) {
    b.put(actuals);
    const std::string keys =
        by_month + to_other + replacing(R"("Month":{"Jan":"Jun","Feb":"Jun","Mar":"Jun"})");
    const report done = b.copy(keys);
    BOOST_TEST(b.cells("Other") == "Actual,Jun,R10,Amount,600\nActual,Jun,R10,Note,Approved by CFO\n");
    BOOST_TEST(done.slices.at(2).cells_merged == 1U);
    BOOST_TEST(done.slices.at(2).sum_written == 300.0);
    BOOST_TEST(succeeded(b.copy(keys + R"(,"increment":true)")));
    BOOST_TEST(b.cells("Other") == "Actual,Jun,R10,Amount,1200\nActual,Jun,R10,Note,Approved by CFO\n");
  });
}

BOOST_AUTO_TEST_CASE(a_cell_that_two_slices_read_counts_once_and_a_total_never_joins_its_parts) {
  on_every_path([](books& b) {
    b.put("Actual,Jan,R10,Amount,1\nActual,Jan,R20,Amount,20\nActual,Jan,R30,Amount,300\n");
    const auto keys = [](const std::string& regions) {
      return R"("param_set_mdx_list":["{[Region].[Coast], [Region].[Inland]}"],"skip_zeros":true,"sum_numeric_duplicates":true,"data_mdx_template":"SELECT )" +
             regions + R"x( ON 0 FROM [Books] WHERE ([Month].[Jan])")x" + to_other +
             replacing(
                 R"("Region":{"North":"New York","R20":"New York","R30":"New York","Coast":"New York","Inland":"New York"})");
    };
    BOOST_TEST(ended(b.copy(keys("Descendants([Region].[$Region])")).slices.at(0), failed,
                     "'Coast' of 'Region' and its own descendant 'R10'"));
    const report done = b.copy(keys("{[Region].[$Region].Children, [Region].[$Region].Children}"));
    BOOST_TEST(b.cells("Other") == "Actual,Jan,New York,Amount,321\n");
    BOOST_TEST(done.slices.at(1).cells_repeated == 3U);
    BOOST_TEST(done.slices.at(1).sum_written == 300.0);
  });
}

BOOST_AUTO_TEST_CASE(a_failed_read_mapping_or_hook_clears_nothing) {
  on_every_path([](books& b) {
    b.put(actuals);
    b.put(actuals, "Other");
    const std::string keys = to_other + R"(,"target_clear_set_mdx_list":["{[Version].[Actual]}"])";
    BOOST_TEST(
        ended(b.copy(reading("[Version].[Actuals]") + keys).slices.at(0), failed, "[Version].[Actuals]"));
    const std::string lookup =
        R"(,"mapping_steps":[{"method":"map_and_replace","mapping_df":[["Month","New"],["Jan","Apr"],["Mar","Jun"]],)"
        R"("mapping_dimensions":{"Month":"New"},"include_mapped_in_join":true}])";
    BOOST_TEST(ended(b.copy(by_month + keys + lookup).slices.at(1), failed,
                     "('Actual', 'Feb', 'R10', 'Amount') of 'Books': the table of"));
    copy_job job = std::get<copy_job>(b.job("copy", by_month + keys));
    job.pre_load_function = [](row_editor&) { throw std::runtime_error("the hook gave up"); };
    BOOST_TEST(ended(b.run(job).slices.at(0), failed, "the hook gave up"));
    BOOST_TEST(
        mentions(error_of([&] { b.job("copy", reading("[Version].[US$Plan]") + keys); }).what(), "Write $$"));
    BOOST_TEST(mentions(
        error_of([&] { b.job("copy", reading("[Version].[Plan]", R"("{[Month].[Jan]}")") + keys); }).what(),
        "does not use ${Month}"));
    BOOST_TEST(b.cells("Other") == actuals);
  });
}

BOOST_AUTO_TEST_CASE(a_misspelt_replacement_never_overwrites_its_own_source) {
  on_every_path([](books& b) {
    b.put(actuals);
    const std::string scaled = R"(,"value_function":{"multiply":2})";
    const auto refusal = [&](const std::string& keys) -> std::string {
      try {
        const report done = b.copy(by_month + scaled + keys);
        return done.slices.at(0).error ? done.slices.at(0).error->what() : "";
      } catch (const error& failure) {
        return failure.what();
      }
    };
    BOOST_TEST(mentions(refusal(replacing(R"("Region":{"R11":"R20"})")), "has no element 'R11'"));
    BOOST_TEST(mentions(refusal(replacing(R"("Versions":{"Actual":"Plan"})")), "no column 'Versions'"));
    BOOST_TEST(mentions(refusal(replacing(R"("Version":{"Plan":"Actual"})")), "reads only 'Actual'"));
    BOOST_TEST(
        mentions(refusal(R"(,"target_dim_mapping":{"Version":"Plan"})"), "already a column 'Version'"));
    BOOST_TEST(
        mentions(b.copy(by_month + to_other + replacing(R"("Version":{"Plan":"Actual"})")).warnings.at(0),
                 "no row has any of its old names"));
    BOOST_TEST(mentions(
        b.copy(by_month + to_other +
               R"(,"source_dim_mapping":{"Version":"Actuals"},"target_dim_mapping":{"Version":"Plan"})")
            .warnings.at(0),
        "no element 'Actuals'"));
    BOOST_TEST(b.cells() == actuals);
    BOOST_TEST(
        mentions(b.copy(by_month + to_other + replacing(R"("Versions":{"Actual":"Plan"})")).warnings.at(0),
                 "has no effect"));
  });
}

BOOST_AUTO_TEST_CASE(a_hook_edits_and_removes_typed_rows) {
  on_every_path([](books& b) {
    b.put(actuals);
    copy_job job = std::get<copy_job>(b.job("copy", by_month + to_other));
    job.value_function = [](double number) { return number + 1; };
    job.pre_load_function = [](row_editor& rows) {
      const std::size_t month = rows.column("month");
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::string_view before = rows.element(row, month);
        rows.set_element(row, month, "Jun");
        if (before == "Feb") rows.remove(row);
        if (rows.kind(row) == cell_kind::text) {
          rows.set_text(row, std::string(before) + ": " + std::string(rows.text(row)));
        }
        if (before == "Mar") rows.set_number(row, -rows.number(row));
      }
    };
    BOOST_TEST(succeeded(b.run(job)));
    BOOST_TEST(b.cells("Other") == "Actual,Jun,R10,Amount,-200\nActual,Jun,R10,Note,Jan: Approved by CFO\n");
  });
}

BOOST_AUTO_TEST_CASE(a_dimension_that_the_target_lacks_must_be_dealt_with) {
  on_every_path([](books& b) {
    b.as_admin([&] {
      add_dimension(b, {{"Area", {"R10"}}});
      add_dimension(b, {{"Source", {"GL"}}});
      add_cube(b, "Slim", {"Source", "Month", "Area", "Measure"});
    });
    b.put("Actual,Jan,R10,Amount,1\nPlan,Jan,R10,Amount,2\n");
    const std::string keys =
        reading("[Month].[Jan]") +
        R"(,"target_cube_name":"Slim","related_dimensions":{"Region":"Area"},"target_dim_mapping":{"Source":"GL"})";
    BOOST_TEST(ended(b.copy(keys).slices.at(0), failed, "a column that the target lacks ('Version')"));
    BOOST_TEST(succeeded(b.copy(keys + R"(,"source_dim_mapping":{"Version":"Plan"})")));
    BOOST_TEST(b.query("SELECT {[Month].[Jan]} ON 0 FROM [Slim]") ==
               "Source,Month,Area,Measure,Value\nGL,Jan,R10,Amount,2\n");
  });
}

BOOST_AUTO_TEST_CASE(a_table_can_come_from_a_cube_and_a_source_from_several_queries) {
  on_every_path([](books& b) {
    b.put(actuals + "Plan,Jan,R10,Note,R30\n");
    const std::string keys =
        R"x("data_mdx_list":["SELECT {[Month].[Jan], [Month].[Feb]} ON 0 FROM [Books]", "SELECT {[Month].[Feb], [Month].[Mar]} ON 0 FROM [Books]"],)x"
        R"x("mapping_steps":[{"method":"map_and_replace","mapping_dimensions":{"Region":"Value"},"include_mapped_in_join":true,)x"
        R"x("columns_to_drop":["Version","Month","Measure"],)x"
        R"x("mapping_mdx":"SELECT [Region].Members ON 0 FROM [Books] WHERE ([Version].[Plan], [Month].[Jan], [Measure].[Note])"}])x";
    BOOST_TEST(succeeded(b.copy(keys + to_other)));
    BOOST_TEST(b.cells("Other") ==
               "Actual,Jan,R30,Amount,100\nActual,Feb,R30,Amount,200\nActual,Mar,R30,Amount,300\n");
  });
}

BOOST_AUTO_TEST_CASE(between_servers_the_target_is_cleared_and_sandboxes_is_no_coordinate) {
  emulator::options options;
  options.sandbox_dimension = true;
  on_every_path(
      [](books& with_dimension) {
        books plain(with_dimension.path);
        with_dimension.put(actuals);
        plain.put("Plan,Jan,R20,Amount,5\nPlan,Apr,R20,Amount,6\n");
        BOOST_TEST(succeeded(
            with_dimension.start(plain.job("copy", by_month + clear_month + R"(,"verify":true)"), &plain)
                .get()));
        BOOST_TEST(plain.cells() == actuals + "Plan,Apr,R20,Amount,6\n");
        BOOST_TEST(with_dimension.cells() == actuals);
        BOOST_TEST(succeeded(
            plain.start(plain.job("copy", by_month + clear_month + to_other), &with_dimension).get()));
        BOOST_TEST(with_dimension.cells("Other") == actuals);
        BOOST_TEST(plain.server_is_clean());
      },
      options);
}

BOOST_AUTO_TEST_CASE(cancelling_a_copy_stops_the_load_on_the_other_server) {
  books source;
  books target;
  source.put(actuals);
  target.server.lock_process("", true);
  auto running = source.start(source.job("copy", reading("[Version].[Actual]")), &target);
  wait_until([&] { return target.server.count().running_processes == 1; });
  running.cancel();
  const slice_report slice = running.get().slices.at(0);
  BOOST_TEST(ended(slice, unknown, "may have been committed"));
  BOOST_TEST(read_file(slice.unwritten_file) == book_header + actuals);
  wait_until([&] { return target.server.count().running_processes == 0; });
  BOOST_TEST(target.cells().empty());
  BOOST_TEST(target.server_is_clean());
}

BOOST_AUTO_TEST_CASE(clear_source_empties_only_what_was_delivered) {
  on_every_path([](books& b) {
    b.put(actuals + "Actual,Jan,R20,Amount,9\nActual,Apr,R10,Amount,400\n");
    const std::string before = b.cells();
    const std::string keys =
        by_month + to_other +
        R"(,"clear_source":true,"mapping_steps":[{"method":"basic_reshaping","filter_condition":{"Region":"North"}})";
    const report broken =
        b.copy(keys + R"(,{"method":"replace","mapping":{"Month":{"Feb":"Nowhere"}}}])" + clear_month);
    BOOST_TEST(mentions(broken.warnings.at(0), "the whole source is kept"));
    BOOST_TEST(b.cells() == before);

    const report done = b.copy(keys + R"(],"source_clear_set_mdx_list":["{[Measure].[Amount]}"])");
    BOOST_TEST(succeeded(done));
    BOOST_TEST(done.source_cells_cleared == 3U);
    BOOST_TEST(b.cells("Other") == actuals);
    BOOST_TEST(b.cells() ==
               "Actual,Jan,R10,Note,Approved by CFO\nActual,Jan,R20,Amount,9\nActual,Apr,R10,Amount,400\n");
  });
}

BOOST_AUTO_TEST_CASE(clear_source_spares_a_failed_slice_where_a_second_run_is_harmless) {
  books b;
  b.put(actuals);
  const report done =
      b.copy(by_month + to_other + replacing(R"("Month":{"Feb":"Nowhere"})") + R"(,"clear_source":true)");
  BOOST_TEST(done.slices.at(1).status == failed);
  BOOST_TEST(b.cells() == "Actual,Feb,R10,Amount,200\n");
}

BOOST_AUTO_TEST_CASE(a_move_within_a_cube_keeps_the_cells_that_it_has_written) {
  on_every_path([](books& b) {
    b.put("Actual,Jan,R10,Amount,5\nActual,Feb,R10,Amount,5\n");
    BOOST_TEST(succeeded(
        b.copy(by_month + replacing(R"("Month":{"Jan":"Feb","Feb":"Mar"})") + R"(,"clear_source":true)")));
    BOOST_TEST(b.cells() == "Actual,Feb,R10,Amount,5\nActual,Mar,R10,Amount,5\n");
  });
}

BOOST_AUTO_TEST_CASE(clear_source_keeps_a_cell_that_changed_after_it_was_read) {
  on_every_path([](books& b) {
    b.put(actuals);
    export_job job =
        std::get<export_job>(b.job("export", reading("[Version].[Actual]") + R"(,"clear_source":true)"));
    job.pre_load_function = [&](row_editor&) { b.put("Actual,Feb,R10,Amount,201\n"); };
    const report done = b.run(job);
    BOOST_TEST(mentions(done.warnings.at(0), "left 1 delivered cell"));
    BOOST_TEST(b.cells() == "Actual,Feb,R10,Amount,201\n");

    BOOST_TEST(is_error(error_of([&] { static_cast<void>(b.run(job)); }), errc::invalid_argument,
                        "may be the only copy"));
    BOOST_TEST(read_file(b.output() / "Books.csv") == book_header + actuals);
  });
}

BOOST_AUTO_TEST_CASE(a_second_run_after_clear_source_leaves_the_delivered_cells) {
  on_every_path([](books& b) {
    b.put("Actual,Jan,R10,Amount,5\n");
    const std::string keys =
        R"("data_mdx":"SELECT [Month].[Q1].Children ON 0 FROM [Books]","clear_source":true)" + to_other;
    for (int run = 0; run < 2; ++run) BOOST_TEST(succeeded(b.copy(keys)));
    BOOST_TEST(b.cells().empty());
    BOOST_TEST(b.cells("Other") == "Actual,Jan,R10,Amount,5\n");
  });
}

BOOST_AUTO_TEST_CASE(clear_source_keeps_a_refused_cell_that_two_slices_read) {
  on_every_path(
      [](books& b) {
        const std::string cells =
            "Actual,Jan,R10,Amount,1\nActual,Jan,R20,Amount,2\nActual,Jan,R30,Amount,3\n";
        b.put(cells, "Other");
        BOOST_TEST(succeeded(b.copy(
            R"("param_set_mdx_list":["{[Region].[Coast], [Region].[Inland]}"],"target_cube_name":"Books",)"
            R"("data_mdx_template":"SELECT [Region].[$Region].Children ON 0 FROM [Other]",)"
            R"("clear_source":true,"increment":true,"skip_non_updateable":true)")));
        BOOST_TEST(b.cells("Other") == cells);
      },
      emulator::options(), "['Region':'R20'] = N: 0;");
}

BOOST_AUTO_TEST_CASE(clear_source_moves_cells_out_of_a_sandbox_and_never_from_under_one) {
  books b;
  b.send({"POST", "Sandboxes", R"({"Name":"S"})"});
  b.file("a.csv", "Actual,Jan,R10,Amount,5\n");
  BOOST_TEST(succeeded(b.import(R"("sandbox_name":"S")")));
  const std::string keys = reading("[Version].[Actual]") + R"(,"clear_source":true,)";
  BOOST_TEST(b.copy(keys + R"("sandbox_name":"S","target_sandbox_name":"")").source_cells_cleared == 1U);
  BOOST_TEST(b.cells() == "Actual,Jan,R10,Amount,5\n");
  BOOST_TEST(
      mentions(error_of([&] { static_cast<void>(b.copy(keys + R"("target_sandbox_name":"S")")); }).what(),
               "lies over the base"));
}

BOOST_AUTO_TEST_CASE(only_the_same_source_cell_counts_as_a_repeat) {
  books source;
  books target;
  source.put("Actual,Jan,R10,Amount,1\nActual,Jan,R20,Amount,20\nActual,Jan,R30,Amount,300\n");
  const auto keys = [](const std::string& with) {
    return R"("param_set_mdx_list":["{[Region].[Coast], [Region].[Inland]}"],"sum_numeric_duplicates":true,"data_mdx_template":")" +
           with + R"( SELECT [Region].[$Region].Children ON 0 FROM [Books]")" + to_other;
  };
  BOOST_TEST(succeeded(source.copy(keys("WITH MEMBER [Measure].[X] AS 1"))));
  BOOST_TEST(source.cells("Other") == source.cells());
  BOOST_TEST(
      ended(source.copy(keys("WITH MEMBER [Measure].[X] AS [Books].([Region].[$Region])")).slices.at(0),
            failed, "one cell or two"));
  const std::string reshaped =
      R"(,"target_dim_mapping":{"Region":"R10"},"mapping_steps":[{"method":"pivot","index":["Version","Month"],"columns":"Measure"},)"
      R"({"method":"unpivot","id_vars":["Version","Month"],"var_name":"Measure"}])";
  const std::string by_region = reading("[Region].[$Region]", R"("[Region].[Coast].Children")") + to_other;
  BOOST_TEST(ended(source.copy(by_region + reshaped).slices.at(0), failed, "one cell or two"));

  // On the target, R20 is another name for R10.
  target.send({"DELETE", "Dimensions('Region')/Hierarchies('Region')/Elements('R20')"});
  add_attribute(target, "Region", "Former", "Alias", {{"R10", "R20"}});
  BOOST_TEST(succeeded(source.start(source.job("copy", by_region), &target).get()));
  BOOST_TEST(target.cells("Other") == "Actual,Jan,R10,Amount,21\n");
}

BOOST_AUTO_TEST_CASE(a_total_of_a_second_hierarchy_never_joins_its_parts) {
  harness h(emulator::options(), false);
  add_plan_cube(h);
  add_cube(h, "Copy", {"Area", "Month", "Item"});
  copy_job job;
  job.data_mdx =
      "SELECT {[Area].[Area].[R10]} * {[Area].[Channel].[Shops], [Area].[Channel].[R10]} ON 0 FROM [Plan]";
  job.target_cube_name = "Copy";
  job.sum_numeric_duplicates = true;
  BOOST_TEST(
      ended(h.run(job).slices.at(0), failed, "'Channel:Shops' of 'Area' and its own descendant 'R10'"));
}

BOOST_AUTO_TEST_CASE(slices_are_independent_only_where_that_is_certain) {
  const auto query = [](const std::string& axis) {
    return R"("param_set_mdx_list":["{[Month].[Q1].Children}"],"data_mdx_template":"SELECT )" + axis +
           R"( ON 0 FROM [Books]")";
  };
  const std::pair<std::string, std::string> cases[] = {
      {query("{[Month].[$Month]}") + to_other + clear_month, ""},
      {query("{[Month].[$Month]}") + to_other + replacing(R"("Month":{"Jan":"Feb","Feb":"Mar","Mar":"Apr"})"),
       ""},
      {query("{[Month].[$Month]} * Filter([Region].Members, [Region].[Label] = 'North')") + to_other, ""},
      {query("{[Month].[$Month]} * Filter([Region].Members, ([Measure].[Price]) > 0)"),
       "may depend on other cells"},
      {query("{[Month].[$Month].NextMember}") + to_other, "does not plainly confine"},
      {query("{[Month].[Jan]:[Month].[$Month]}") + to_other, "does not plainly confine"},
      {query("{[Month].[$Month], [Jun]}") + to_other, "does not plainly confine"},
      {query("{[Month].[$Month]}") + replacing(R"("Month":{"Jan":"Feb"})"), "both touch 'Feb'"},
      {query("{[Month].[$Month]}") + to_other + R"(,"clear_param_templates":["{[Version].[Plan]}"])",
       "the clear is not confined in 'Month'"},
      {query("{[Month].[$Month]}") + to_other + R"(,"clear_param_templates":["{[Month].[$Month].Parent}"])",
       "both touch"},
      {query("{[Month].[$Month]}") + to_other + R"(,"target_clear_set_mdx_list":["{[Version].[Plan]}"])",
       "for the whole job"}};
  books b;
  for (const auto& one : cases) {
    BOOST_TEST_CONTEXT(one.first) {
      const job_plan planned = b.plan(b.job("copy", one.first));
      BOOST_TEST((planned.groups == 3) == one.second.empty());
      BOOST_TEST(mentions(planned.collisions.empty() ? "" : planned.collisions.front(), one.second));
    }
  }
  books with_rules({"by file"}, emulator::options(), "['Measure':'Price'] = N: 1;");
  BOOST_TEST(
      mentions(with_rules.plan(b.job("copy", cases[0].first)).collisions.at(0), "the rules of 'Books'"));
}

BOOST_AUTO_TEST_CASE(sessions_that_keep_expiring_lose_and_double_nothing) {
  on_every_path([](books& b) {
    b.put(actuals);
    std::size_t requests = 0;
    b.server.on_request([&](const emulator::request&) {
      return fault{++requests % 11 == 0 ? fault::kind::expire_sessions : fault::kind::none};
    });
    BOOST_TEST(succeeded(b.copy(by_month + to_other + clear_month + R"(,"verify":true)")));
    b.server.on_request({});
    BOOST_TEST(b.cells("Other") == actuals);
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
