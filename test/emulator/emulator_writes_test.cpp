#include <random>

#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_writes_test)

namespace {

std::string cellset_of(test_client& client, const std::string& mdx, const std::string& options = "") {
  return "Cellsets('" + json_at(client.query(mdx, options), "/ID") + "')";
}

std::string zero_out(test_client& client, const std::string& axes) {
  const std::string status =
      client.run("ViewCreateByMDX('C', 'v', 'SELECT " + axes + " FROM C', 1); ViewZeroOut('C', 'v');");
  return status != "CompletedSuccessfully"
             ? status
             : client.values(amounts) + " " +
                   client.values("SELECT {([Rome], [Feb], [Amount]), ([North], [Mar], [Note])} ON 0 FROM C");
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(cellset_writes_are_all_or_nothing, small_model) {
  const std::string cells =
      cellset_of(client, "SELECT {[Oslo], [Bergen], [Oslo], [North]} ON 0 FROM C WHERE ([Jan], [Amount])");
  BOOST_TEST(client
                 .send("PATCH", cells + "/Cells",
                       R"([{"Ordinal":0,"Value":5},{"Ordinal":1,"Value":null},{"Ordinal":2,"Value":"6"}])")
                 .status == 204U);
  BOOST_TEST(client.values(amounts) == "6 null 4");
  BOOST_TEST(outcome(client.send("PATCH", cells + "/Cells",
                                 R"([{"Ordinal":0,"Value":7},{"Ordinal":3,"Value":1}])")) ==
             "400 CubeCellWriteStatusElementIsConsolidated");
  BOOST_TEST(client.send("PATCH", cells + "/Cells", R"({"Cells":[{"Ordinal":0,"Value":7}]})").status == 400U);
  BOOST_TEST(client
                 .post(cells + "/tm1.UpdateCells",
                       R"({"Updates":[{"Ordinal":0,"Value":7},{"Ordinal":4,"Value":1}]})")
                 .status == 400U);
  BOOST_TEST(client.values(amounts) == "6 null 4");
  client.create(cells + "/tm1.UpdateCells", R"({"Updates":[{"Ordinal":1,"Value":7}]})");
  client.create(cells + "/tm1.Update", R"({"BeginOrdinal":0,"EndOrdinal":1,"Value":9})");
  BOOST_TEST(client.values(amounts) == "9 7 4");
  BOOST_TEST(client.post("Cubes('C')/tm1.Clear", "{}").status == 404U);
}

BOOST_AUTO_TEST_CASE(an_update_array_may_land_in_part) {
  for (const bool atomic : {false, true}) {
    small_model m(options_with([&](options& o) { o.atomic_update_arrays = atomic; }));
    const auto item = [](const char* region) {
      return R"({"Value":9,"Cells":[)" + update({region, "Month:Jan", "M:Amount"}, "") + "]}";
    };
    BOOST_TEST(m.client
                   .post("Cubes('C')/tm1.Update", "[" + item("Region:Oslo") + "," + item("Region:All") + "," +
                                                      item("Region:Rome") + "]")
                   .status == 400U);
    BOOST_TEST(m.client.values(amounts) == (atomic ? "1 2 4" : "9 2 4"));
  }
}

BOOST_FIXTURE_TEST_CASE(a_clear_covers_what_its_view_names, small_model) {
  BOOST_TEST(zero_out(client, "{[Region].[Nowhere]} ON 0") == "Aborted");
  BOOST_TEST(zero_out(client, "{[Jan], [Feb]} ON 0") == "1 2 4 8 cold");
  BOOST_TEST(zero_out(client, "NON EMPTY [Region].Members * {[Mar]} * [M].Members ON 0") == "1 2 4 8 cold");
  BOOST_TEST(zero_out(client, "{[North]} * [Month].Members ON 0, [M].Members ON 1") == "1 2 4 8 ");
  BOOST_TEST(zero_out(client, "{([Oslo], [Jan]), ([Rome], [Feb])} ON 0") == "null 2 4 null ");
  BOOST_TEST(zero_out(client, "{[Region].[Region].Leaves} * {[Region].[Size].[Bergen]} ON 0") ==
             "null null 4 null ");
  BOOST_TEST(zero_out(client, "{[Region].[Oslo].Children} ON 0") == "null null null null ");
}

BOOST_AUTO_TEST_CASE(the_other_readings_of_a_clear) {
  small_model m(options_with([](options& o) {
    o.zero_out_below_consolidations = true;
    o.zero_out_widens_empty_sets = false;
  }));
  BOOST_TEST(zero_out(m.client, "{[Region].[Oslo].Children} ON 0") == "1 2 4 8 cold");
  BOOST_TEST(zero_out(m.client, "{([North], [Jan]), ([South], [Feb])} ON 0") == "null null 4 null cold");
}

BOOST_FIXTURE_TEST_CASE(a_sandbox_lies_over_the_base, small_model) {
  const auto tried = [&] {
    return json_list(client.query(amounts, "?$expand=Cells&!sandbox=Try%201"), "/Cells", "/Value");
  };
  client.create("Sandboxes", R"({"Name":"Try 1"})");
  client.create("Cubes('C')/tm1.UpdateCells?!sandbox=try1",
                updates({update({"Region:Oslo", "Month:Jan", "M:Amount"}, "null")}));
  client.run(
      "ServerActiveSandboxSet('Try 1'); SetUseActiveSandboxProperty(1); CellIncrementN(20, 'C', 'Bergen', "
      "'Jan', 'Amount');");
  client.run("CellPutN(40, 'C', 'Rome', 'Jan', 'Amount');");
  BOOST_TEST(tried() == "null 22 40");
  BOOST_TEST(client.values(amounts) == "1 2 40");

  // The active sandbox lasts beyond the process that set it.
  client.run("SetUseActiveSandboxProperty(1); CellPutN(3, 'C', 'Oslo', 'Jan', 'Amount');");
  BOOST_TEST(tried() == "3 22 40");
  const std::string cells = cellset_of(client, amounts, "?!sandbox=Try1");
  BOOST_TEST(client.send("DELETE", cells).status == 404U);
  BOOST_TEST(client.send("DELETE", cells + "?!sandbox=Try1").status == 204U);
  BOOST_TEST(client.run("ServerActiveSandboxSet('other');") == "Aborted");

  tm1.set_user("other", "x");
  BOOST_TEST(test_client(tm1, credentials("other", "x")).get("Sandboxes('Try 1')").status == 404U);
  client.create("Sandboxes('Try 1')/tm1.Publish", "");
  BOOST_TEST(client.values(amounts) == "3 22 40");
}

BOOST_FIXTURE_TEST_CASE(a_change_set_can_be_undone, small_model) {
  const std::string id = json_at(client.post("BeginChangeSet", ""), "/value");
  const std::string named = R"({"ChangeSetID":")" + id + "\"}";
  const auto write = [&](const char* value) {
    return client
        .post("Cubes('C')/tm1.UpdateCells?!ChangeSet=" + id,
              updates({update({"Region:Oslo", "Month:Jan", "M:Amount"}, value)}))
        .status;
  };
  BOOST_TEST(write("5") == 204U);
  BOOST_TEST(write("6") == 204U);
  BOOST_TEST(tm1.count().open_change_sets == 1U);
  client.create("EndChangeSet", named);
  BOOST_TEST(write("7") == 400U);
  BOOST_TEST(client.values(amounts) == "6 2 4");
  client.create("UndoChangeSet", named);
  BOOST_TEST(client.values(amounts) == "1 2 4");
}

BOOST_FIXTURE_TEST_CASE(an_alias_is_unique, small_model) {
  const auto name = [&](const std::string& element, const std::string& alias) {
    return "ElementAttrPutS('" + alias + "', 'Region', '', '" + element + "', 'Old Name');";
  };
  BOOST_TEST(client.run(name("Rome", "christiania")) == "HasMinorErrors");
  BOOST_TEST(client.run(name("Rome", "Bergen")) == "HasMinorErrors");
  BOOST_TEST(client.run(name("Oslo", "Oslo") + name("Rome", "Christiania") + name("Size:Big", "Large")) ==
             "CompletedSuccessfully");
  BOOST_TEST(client.set("{[Region].[Christiania]}", "UniqueName") == "[Region].[Region].[Rome]");
}

BOOST_FIXTURE_TEST_CASE(a_user_without_admin_rights, small_model) {
  client.create("Processes", process("p", ""));
  tm1.set_user("clerk", "x", false);
  test_client clerk(tm1, credentials("clerk", "x"));
  const std::string view = R"({"@odata.type":"#ibm.tm1.api.v1.MDXView","Name":"v","MDX":""})";
  const std::string logging = updates({update({"}Cubes:C", "}CubeProperties:Logging"}, R"("NO")")});
  for (const reply& refused :
       {clerk.post("ExecuteProcessWithReturn", R"({"Process":{}})"), clerk.get("Contents('Blobs')/Contents"),
        clerk.post("Cubes('C')/Views", view), clerk.post("Processes", process("q", "")),
        clerk.post("Cubes('}CubeProperties')/tm1.UpdateCells", logging)}) {
    BOOST_TEST(refused.status == 400U);
    BOOST_TEST(json_at(refused, "/error/code") == "65");
  }
  clerk.create("Cubes('C')/PrivateViews", view);
  clerk.create("Processes('p')/tm1.ExecuteWithReturn", "");
  BOOST_TEST(client.get("Cubes('C')/PrivateViews('v')").status == 404U);
  BOOST_TEST(json_list(clerk.get("Sessions?$expand=User"), "/value", "/User/Name") == "clerk");

  const char* flag = "SELECT FROM [}CubeProperties] WHERE [}Cubes].[C]";
  BOOST_TEST(client.values(flag) == "YES");
  client.create("Cubes('}CubeProperties')/tm1.UpdateCells", logging);
  BOOST_TEST(client.values(flag) == "NO");
}

BOOST_AUTO_TEST_CASE(random_batches_give_the_same_cube_as_a_map) {
  server tm1;
  add_grid(tm1, 3, 3);
  test_client client(tm1);
  // These lie outside the dense part of the cube.
  client.create("Dimensions('Row')/Hierarchies('Row')/Elements",
                R"([{"Name":"Row3"},{"Name":"Row4"},{"Name":"Row5"}])");
  std::vector<unsigned> expected{1, 2, 3, 4, 5, 6, 7, 8, 9};
  expected.resize(18);
  std::minstd_rand random(7);
  for (int batch = 0; batch < 60; ++batch) {
    std::string code;
    for (auto writes = random() % 12; writes > 0; --writes) {
      const auto cell = random() % expected.size();
      const auto value = static_cast<unsigned>(random() % 2 == 0 ? 0 : random() % 100);
      const bool adds = random() % 3 == 0;
      expected[cell] = value + (adds ? expected[cell] : 0);
      code += (adds ? "CellIncrementN(" : "CellPutN(") + std::to_string(value) + ", 'Grid', 'Row" +
              std::to_string(cell / 3) + "', 'Column" + std::to_string(cell % 3) + "');";
    }
    client.run(code);
    std::string shown;
    for (const unsigned value : expected) shown += (value == 0 ? "null" : std::to_string(value)) + " ";
    BOOST_TEST_REQUIRE(client.values(whole_grid) + " " == shown);
  }
}

BOOST_FIXTURE_TEST_CASE(an_old_cellset_writes_to_the_elements_of_today, small_model) {
  const std::string cells = cellset_of(client, amounts) + "/Cells";
  const std::string elements = "Dimensions('Month')/Hierarchies('Month')/Elements";
  client.send("DELETE", elements + "('Jan')");
  BOOST_TEST(client.send("PATCH", cells, R"([{"Ordinal":0,"Value":7}])").status == 404U);
  client.create(elements, R"({"Name":"Jan"})");
  client.send("PATCH", cells, R"([{"Ordinal":0,"Value":7}])");
  BOOST_TEST(client.values(amounts) == "7 null null");
}

BOOST_AUTO_TEST_CASE(rules_cannot_hang_the_server_or_lose_their_elements) {
  server tm1;
  add_grid(tm1, 1, 41);
  test_client client(tm1);
  std::string rules;
  for (int i = 0; i < 40; ++i) {
    const std::string next = "['Column" + std::to_string(i + 1) + "']";
    rules.append("['Column" + std::to_string(i) + "'] = N: ")
        .append(next)
        .append(" + ")
        .append(next)
        .append(";");
  }
  client.send("PATCH", "Cubes('Grid')", R"({"Rules":)" + json_text(rules) + "}");
  BOOST_TEST(client.values("SELECT {[Column0], [Column38]} ON 0 FROM Grid", "Status") == "Error Data");
  BOOST_TEST(client.send("DELETE", "Dimensions('Column')/Hierarchies('Column')/Elements('Column3')").status ==
             400U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
