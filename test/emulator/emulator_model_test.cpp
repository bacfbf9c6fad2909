#include <stdexcept>

#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_model_test)

namespace {

constexpr const char* region = "Dimensions('Region')/Hierarchies('Region')";
constexpr const char* counts_by_month = "SELECT [Month].Members ON 0 FROM C WHERE ([Oslo], [Count])";

std::string count_in(const std::string& month, const std::string& value) {
  return update({"Region:Oslo", "Month:" + month, "M:Count"}, value);
}

struct editable : small_model {
  reply write(const std::vector<std::string>& items) {
    return client.post("Cubes('C')/tm1.UpdateCells", updates(items));
  }
  reply set_rules(const std::string& rules) {
    return client.send("PATCH", "Cubes('C')", R"({"Rules":")" + rules + "\"}");
  }
  std::string list(const std::string& path, const std::string& inner = "/Name") {
    return json_list(client.get(path), "/value", inner);
  }

  std::string elements = region + std::string("/Elements");
  std::string edges = region + std::string("/Edges");
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(metadata_reads_back, editable) {
  BOOST_TEST(list("ModelCubes()") == "C");
  BOOST_TEST(list("Dimensions('re GION')/Hierarchies") == "Region Size Leaves");
  BOOST_TEST(list(elements + "?$filter=Type ne 3") == "Oslo Bergen Rome");
  BOOST_TEST(list(elements + "?$filter=Name eq 'oslo'").empty());
  BOOST_TEST(list(elements, "/Level") == "2 1 1 0 0 0");
  BOOST_TEST(list(edges, "/Weight") == "1 1 1 1 1 -1");
  BOOST_TEST(client.get(elements + "/$count").body == "6");
  BOOST_TEST(client.get(elements + "('Christiania')").status == 404U);
  BOOST_TEST(json_at(client.get(region + std::string("?$expand=*")), "/DefaultMember/Name") == "All");
}

BOOST_FIXTURE_TEST_CASE(awkward_names_survive, editable) {
  const reply made = client.post(elements, R"({"Name":"a'b/#?%&+]\"\u0001Å"})");
  BOOST_TEST(made.status == 201U);
  BOOST_TEST(made.header("Location") == "Elements('a%27%27b%2F%23%3F%25%26%2B%5D%22%01%C3%85')");
  BOOST_TEST(json_at(client.get(elements + "('A''B/%23%3F%25%26+]%22%01%C3%A5')"), "/Name") ==
             "a'b/#?%&+]\"\1Å");
  BOOST_TEST(client.set("[Region].[a'b/#?%&+]]\"\1å]", "UniqueName") ==
             "[Region].[Region].[a'b/#?%&+]]\"\1Å]");
}

BOOST_FIXTURE_TEST_CASE(structure_can_change_but_not_break, editable) {
  BOOST_TEST(
      contains(outcome(client.post(elements, R"([{"Name":"New"},{"Name":"os lo"}])")), "already exists"));
  BOOST_TEST(client.get(elements + "('New')").status == 404U);
  BOOST_TEST(
      contains(outcome(client.post(edges, R"({"ParentName":"North","ComponentName":"All"})")), "circular"));
  BOOST_TEST(client.send("DELETE", "Dimensions('Month')").status == 400U);
  BOOST_TEST(client.post("Dimensions", R"({"Name":"a/b"})").status == 400U);

  BOOST_TEST(client.send("DELETE", edges + "(ParentName='South',ComponentName='Oslo')").status == 204U);
  BOOST_TEST(client.values("SELECT {[South]} ON 0 FROM C") == "4");
  client.send("DELETE", "Dimensions('Region')/Hierarchies('Size')");
  client.send("DELETE", elements + "('Rome')");
  client.create(elements, R"({"Name":"Rome"})");
  BOOST_TEST(client.values("SELECT {[All], [Rome]} ON 0 FROM C") == "3 null");
  client.send("DELETE", "Cubes('C')");
  client.send("DELETE", "Dimensions('Region')");
  BOOST_TEST(list("Cubes") == "}CubeProperties");
  BOOST_TEST(list("Dimensions") == "}Cubes }CubeProperties Month M");
}

BOOST_FIXTURE_TEST_CASE(attributes_are_cells_that_do_not_add_up, editable) {
  client.create(region + std::string("/ElementAttributes"), R"({"Name":"Rank","Type":"Numeric"})");
  client.create("Cubes('}ElementAttributes_Region')/tm1.UpdateCells",
                updates({update({"Region:Size:Big", "}ElementAttributes_Region:Rank"}, "7"),
                         update({"Region:Bergen", "}ElementAttributes_Region:Rank"}, "2")}));
  BOOST_TEST(client.values(
                 "SELECT TM1SubsetAll([Region].[Size]) ON 0 FROM [}ElementAttributes_Region] WHERE [Rank]") ==
             "7 null null 2 null");
  BOOST_TEST(list(elements + "?$filter=Attributes/Rank eq 2") == "Bergen");
}

BOOST_FIXTURE_TEST_CASE(writes_are_all_or_nothing, editable) {
  BOOST_TEST(write({count_in("Jan", "1"), count_in("Feb", R"("2.5")"), count_in("Jan", "3")}).status == 204U);
  const std::string good = count_in("Mar", "9");
  BOOST_TEST(outcome(write({good, count_in("Dec", "1")})) ==
             "404 'Dec' can not be found in collection of type 'Element'.");
  BOOST_TEST(contains(outcome(write({good, count_in("Jan", R"("RP100")")})), "400 DataSpreadFailed"));
  BOOST_TEST(outcome(write({good, update({"Region:All", "Month:Jan", "M:Count"}, "1")})) ==
             "400 CubeCellWriteStatusElementIsConsolidated");
  BOOST_TEST(write({good, count_in("Jan", "")}).status == 400U);
  BOOST_TEST(write({good, update({"Month:Jan", "Region:Oslo", "M:Count"}, "1")}).status == 400U);
  BOOST_TEST(client.values(counts_by_month) == "3 2.5 null");
  write({count_in("Jan", "null"), count_in("Feb", R"("")")});
  BOOST_TEST(client.values(counts_by_month) == "null null null");
}

BOOST_FIXTURE_TEST_CASE(update_writes_only_the_first_of_its_cells, editable) {
  client.create("Cubes('C')/tm1.Update",
                R"({"Value":5,"Cells":[)" + count_in("Jan", "") + "," + count_in("Feb", "") + "]}");
  client.create("Cubes('C')/tm1.Update", R"([{"Value":6,"Cells":[)" + count_in("Mar", "") + "]}]");
  BOOST_TEST(client.values(counts_by_month) == "5 null 6");
}

BOOST_FIXTURE_TEST_CASE(doubles_survive_bit_for_bit, editable) {
  for (const std::string number : {"0.30000000000000004", "3521418059.923445", "1.7976931348623157e+308",
                                   "5e-324", "-123456.78901234567", "1.2345678901234568e+22"}) {
    write({count_in("Jan", number)});
    BOOST_TEST(contains(client.query(counts_by_month, "?$expand=Cells($select=Value)").body,
                        R"({"Value":)" + number + "}"),
               number);
  }
  BOOST_TEST(write({count_in("Jan", "1e999")}).status == 400U);
}

BOOST_FIXTURE_TEST_CASE(rule_cells_have_values_but_are_unfed_and_read_only, editable) {
  BOOST_REQUIRE(set_rules(R"(# first match wins\n['Count','Month':'Mar'] = N: 1 / ['Amount'];)"
                          R"(['Count'] = N: -(2 + ['Amount']) * 3 - 10 \\ ['Amount'];)")
                    .status == 204U);
  BOOST_TEST(client.values(counts_by_month) == "-19 -6 null");
  BOOST_TEST(client.values(counts_by_month, "Status") == "Data Data Error");
  BOOST_TEST(client.values(counts_by_month, "RuleDerived") == "true true true");
  BOOST_TEST(client.values("SELECT {[Amount], [Count]} ON 0 FROM C WHERE [Oslo]", "Updateable") ==
             "2 268435462");
  BOOST_TEST(client.values("SELECT NON EMPTY [M].Members ON 0 FROM C WHERE [Oslo]") == "1");
  BOOST_TEST(contains(outcome(write({count_in("Jan", "1")})), "400 DataSpreadFailed"));

  set_rules("['Count'] = N: ['Count'] + ['Count'];");
  BOOST_TEST(client.values(counts_by_month, "Status") == "Error Error Error");
  BOOST_TEST(set_rules("['Nothing'] = N: 1;").status == 400U);
  BOOST_TEST(set_rules("['Count'] = N: DB('x');").status == 501U);
}

BOOST_FIXTURE_TEST_CASE(a_filled_cube_takes_writes_and_new_elements, editable) {
  tm1.fill_cube("C", [](auto at) { return at[2] == 2 ? cell_value("x") : cell_value(at[0] * 10.0 + at[1]); });
  const std::string cellset = json_at(client.query(counts_by_month), "/ID");
  client.create("Dimensions('Month')/Hierarchies('Month')/Elements", R"({"Name":"Apr"})");
  write({count_in("Feb", "null"), count_in("Apr", "7")});
  BOOST_TEST(client.values(counts_by_month) == "null null 2 7");
  BOOST_TEST(client.values("SELECT {[North], [Rome]} ON 0, {[Count], [Note]} ON 1 FROM C WHERE [Mar]") ==
             "14 22 cold x");
  BOOST_TEST(list("Cellsets('" + cellset + "')/Cells", "/Value") == "null 1 2");

  BOOST_CHECK_THROW(tm1.fill_cube("C", [](auto) { return 1.0; }), std::invalid_argument);
  BOOST_CHECK_THROW(tm1.add_cube("D", {"Month", "Nothing"}), std::invalid_argument);
  BOOST_CHECK_THROW(tm1.add_dimension("month", {}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(the_sample_model_is_as_documented) {
  server tm1;
  tm1.load_sample_model();
  test_client client(tm1);
  BOOST_TEST(client.axes("SELECT NON EMPTY [Version].Members ON 0, [Measure].Members ON 1 FROM Sales") ==
             "Actual Plan | Units Revenue Cost Comment | 2024,All Regions,All Products");
  BOOST_TEST(client.set("[Region].[World].Children") == "US EU AP");
  BOOST_TEST(client.set("Head([Period].[2025].Children, 2)") == "2025-01 2025-02");
  const reply filled = client.query(
      "SELECT NON EMPTY [Version].Members * TM1FilterByLevel([Period].Members, 0) * "
      "TM1FilterByLevel([Region].Members, 0) * [All Products].Children * [Measure].Members ON 0 FROM Sales",
      "?$expand=Axes");
  BOOST_TEST(json_at(filled, "/Axes/0/Cardinality") == "77999");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
