#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_mdx_test)

BOOST_FIXTURE_TEST_CASE(set_functions, small_model) {
  const std::pair<const char*, const char*> cases[] = {
      {"TM1SubsetAll([Region])", "All North South Oslo Bergen Rome"},
      {"[Region].[Region].Members", "All North Oslo Bergen South Rome Oslo"},
      {"{[reg ion].[SIZE].[big].children}", "Oslo Rome"},
      {"{[Region].[Size:Small].Children}", "Bergen"},
      {"Region.Region.Rome.Parent", "South"},
      {"{[Month].DefaultMember, {{[Month].[Jan]}, {}}}", "Jan Jan"},
      {"{TM1FilterByLevel({TM1SubsetAll([Region])}, 0, 2)}", "All Oslo Bergen Rome"},
      {"Head([Month].Members, 2)", "Jan Feb"},
      {"TM1DrillDownMember({[Region].[All]}, ALL)", "All North South"},
      {"TM1DrillDownMember({[Region].[All]}, {[Region].[All], [Region].[South]}, RECURSIVE)",
       "All North South Rome Oslo"},
      {"Descendants([Region].[North])", "North Oslo Bergen"},
      {"Descendants([Region].[All], 1)", "North South"},
      {"Descendants([Region].[All], 99, LEAVES)", "Oslo Bergen Rome Oslo"},
      {"Except([Month].Members, {[Month].[Feb]})", "Jan Mar"},
      {"Union([Region].[North].Children, [Region].[South].Children)", "Oslo Bergen Rome"},
      {"Union({[Month].[Jan]}, {[Month].[Jan]}, ALL)", "Jan Jan"},
      {"{[Month].[Feb]:[Month].[Mar]}", "Feb Mar"},
      {"CrossJoin({[M].[Amount], [M].[Note]}, [Month].[Jan]:[Month].[Feb])",
       "Amount,Jan Amount,Feb Note,Jan Note,Feb"},
      {"{([M].[Note], [Month].[Mar]), {[M].[Count]} * {[Month].[Jan]}}", "Note,Mar Count,Jan"},
      {"{[Month].[Jan]} * {}", ""},
      {"{ -- a\r[Month].[Jan], // b\n /* [Month].[Feb], */ [Month].[Mar] }", "Jan Mar"},
      {"[}Cubes].Members", "}CubeProperties }ElementAttributes_Region C"}};
  for (const auto& [expression, expected] : cases) BOOST_TEST(client.set(expression) == expected);
  BOOST_TEST(client.set("[Region].[South].Children", "UniqueName") ==
             "[Region].[Region].[Rome] [Region].[Region].[South^Oslo]");
}

BOOST_FIXTURE_TEST_CASE(axis_zero_varies_fastest_and_the_slicer_comes_last, small_model) {
  const char* grid = "select{[Region].[Oslo],[Region].[Rome]}on rows,[Month].Members on columns from[c]";
  BOOST_TEST(client.axes(grid) == "Jan Feb Mar | Oslo Rome | Amount");
  BOOST_TEST(client.values(grid) == "1 null null 4 8 null");
  const char* three = "SELECT {[Amount],[Note]} ON 0, {[Jan],[Mar]} ON 2, {[North],[Rome]} ON 1 FROM C";
  BOOST_TEST(client.axes(three) == "Amount Note | North Rome | Jan Mar");
  BOOST_TEST(client.values(three) == "3  4  null cold null ");
  BOOST_TEST(client.axes("SELECT {[Feb]} ON 0 FROM C WHERE ([M].[Count], [Region].[Rome])") ==
             "Feb | Rome,Count");
  BOOST_TEST(client.values("SELECT {} ON 0 FROM C").empty());
  BOOST_TEST(client.values("SELECT {} ON 0, {[Oslo], [Rome]} ON 1 FROM C") == "1 4");
}

BOOST_FIXTURE_TEST_CASE(consolidations_follow_weights_and_hierarchies, small_model) {
  BOOST_TEST(client.values("SELECT TM1SubsetAll([Region]) ON 0 FROM C") == "6 3 3 1 2 4");
  BOOST_TEST(client.values("SELECT {[North], [Oslo]} ON 0 FROM C", "Consolidated") == "true false");
  BOOST_TEST(client.values("SELECT {[North], [South], [Bergen]} ON 0, {[Region].[Size].[Big], "
                           "[Region].[Size].[Bergen]} ON 1 FROM C") == "1 3 null 2 null 2");
  BOOST_TEST(client.axes("SELECT NON EMPTY {[North], [South]} * {[Region].[Size].[Small]} ON 0 FROM C") ==
             "North,Small | Jan,Amount");
}

BOOST_FIXTURE_TEST_CASE(non_empty_removes_tuples_not_cells, small_model) {
  const char* grid = "SELECT NON EMPTY [Month].Members ON 0, NON EMPTY {[Oslo], [Rome], [Oslo]} ON 1 FROM C";
  BOOST_TEST(client.axes(grid) == "Jan Feb | Oslo Rome Oslo | Amount");
  BOOST_TEST(client.values(grid) == "1 null 4 8 1 null");
  // The note stored on North does not count, since North is a consolidation.
  const char* list = "SELECT NON EMPTY {[All], [North]} * [Month].Members * [M].Members ON 0 FROM C";
  BOOST_TEST(client.axes(list) == "All,Jan,Amount All,Feb,Amount North,Jan,Amount");
  BOOST_TEST(client.values(list) == "6 8 3");
  BOOST_TEST(
      client.axes("SELECT NON EMPTY {([Rome], [Feb]), ([Oslo], [Feb]), ([South], [Jan])} ON 0 FROM C") ==
      "Rome,Feb South,Jan | Amount");
  BOOST_TEST(client.values("SELECT NON EMPTY [Month].Members ON 0 FROM C WHERE [M].[Count]").empty());
}

BOOST_AUTO_TEST_CASE(non_empty_copes_with_a_trillion_cells) {
  server tm1;
  std::vector<std::string> names(10'000);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  for (const char* dimension : {"X", "Y", "Z"}) tm1.add_dimension(dimension, names);
  tm1.add_cube("Space", {"X", "Y", "Z"});
  test_client client(tm1);
  client.create("Cubes('Space')/tm1.UpdateCells",
                updates({update({"X:9999", "Y:0", "Z:5"}, "1"), update({"X:3", "Y:4", "Z:9999"}, "2")}));
  const std::string rest = "[Z].Members * [Y].Members * [X].Members ON 0 FROM Space";
  BOOST_TEST(client.axes("SELECT NON EMPTY " + rest) == "5,0,9999 9999,4,3");
  BOOST_TEST(client.values("SELECT NON EMPTY " + rest) == "1 2");
  BOOST_TEST(contains(outcome(client.query("SELECT " + rest)), "SystemOutOfMemory"));
}

BOOST_FIXTURE_TEST_CASE(calculated_members_and_properties, small_model) {
  const char* query =
      "WITH MEMBER [M].[K] AS -1.5 MEMBER [M].[M].[Old] AS "
      "[}ElementAttributes_Region].([}ElementAttributes_Region].[Old Name]) "
      "SELECT NON EMPTY {[M].[K], [M].[Count], [M].[Old]} DIMENSION PROPERTIES MEMBER_NAME ON 0, "
      "NON EMPTY {[Oslo], [Rome]} PROPERTIES [Region].[Old Name] ON 1 FROM C";
  BOOST_TEST(client.values(query) == "-1.5 Christiania -1.5 ");
  const reply members =
      client.query(query, "?$expand=Axes($expand=Tuples($expand=Members($expand=Element)))");
  BOOST_TEST(json_at(members, "/Axes/0/Tuples/0/Members/0/Element") == "null");
  BOOST_TEST(json_at(members, "/Axes/1/Tuples/0/Members/0/Attributes") == R"({"Old Name":"Christiania"})");
}

BOOST_AUTO_TEST_CASE(switches_choose_between_readings) {
  small_model harsh;
  BOOST_TEST(harsh.client.set("{[Region].[christiania], [Region].[Atlantis]}") == "Christiania");
  BOOST_TEST(harsh.client.values("SELECT {[Jan]} ON 0 FROM C WHERE ([Region].[Atlantis])").empty());

  small_model other(options_with([](options& o) {
    o.alias_as_member_name = false;
    o.unknown_members = unknown_member::refused;
    o.sandbox_dimension = true;
    o.max_view_cells = 3;
  }));
  test_client& client = other.client;
  BOOST_TEST(client.set("{[Region].[christiania]}") == "Oslo");
  BOOST_TEST(outcome(client.query("SELECT {[Region].[Atlantis]} ON 0 FROM C")) ==
             "400 'Atlantis' : member not found");
  BOOST_TEST(json_list(client.get("Cubes('C')/Dimensions"), "/value", "/Name") == "Sandboxes Region Month M");
  BOOST_TEST(client.axes("SELECT NON EMPTY [Month].Members ON 0 FROM C") == "Jan Feb | Base,All,Amount");
  BOOST_TEST(client.values("SELECT [Month].Members ON 0 FROM C WHERE [Sandboxes].[Base]") == "6 8 null");
  BOOST_TEST(outcome(client.query("SELECT [Region].Members ON 0 FROM C")) == "400 SystemOutOfMemory");
}

BOOST_FIXTURE_TEST_CASE(bad_mdx_is_refused, small_model) {
  const reply syntax = client.query("SELECT {[Jan] ON 0 FROM C");
  BOOST_TEST(outcome(syntax) == "400 Syntax error at or near: 'ON 0 FROM C', character position 14");
  BOOST_TEST(json_at(syntax, "/error/code") == "248");
  for (const char* query : {"", "SELECT FROM Nowhere", "SELECT {[Jan]} ON 1 FROM C",
                            "SELECT {[Jan], [Oslo]} ON 0 FROM C", "SELECT {[Jan]} ON 0 FROM C WHERE [Feb]",
                            "SELECT [}Cubes].Members ON 0 FROM C", "SELECT [No].[Jan] ON 0 FROM C",
                            "SELECT Head() ON 0 FROM C", "SELECT {[Jan} ON 0 FROM C", "SELECT /* FROM C"}) {
    BOOST_TEST(client.query(query).status == 400U, query);
  }
  BOOST_TEST(outcome(client.query("SELECT Ytd([Jan]) ON 0 FROM C")) ==
             "501 The MDX function 'Ytd' is not implemented by the emulator.");
  std::string chain = "SELECT [Oslo]";
  while (chain.size() < 100'000) chain += ".Parent";
  BOOST_TEST(contains(outcome(client.query(chain)), "nested"));
  BOOST_TEST(contains(outcome(client.query("SELECT " + std::string(100'000, '{'))), "nested"));
}

BOOST_FIXTURE_TEST_CASE(slicing_sets, small_model) {
  client.create("Dimensions('Region')/Hierarchies('Region')/ElementAttributes",
                R"([{"Name":"Land","Type":"String"},{"Name":"People","Type":"Numeric"}])");
  BOOST_TEST(client.run("AttrPutS('NO','Region','Oslo','Land'); AttrPutS('NO','Region','Bergen','Land');"
                        "AttrPutN(700,'Region','Oslo','People'); AttrPutN(2800,'Region','Rome','People');") ==
             "CompletedSuccessfully");
  client.create("Dimensions('Region')/Hierarchies('Region')/Subsets",
                R"({"Name":"Cold","Alias":"Old Name","Expression":"[Region].[North].Children"})");
  const std::pair<const char*, const char*> cases[] = {
      {"[Region].[Region].Leaves", "Oslo Bergen Rome"},
      {"[Region].[South].Leaves", "Rome Oslo"},
      {R"(Filter([Region].Leaves, [Region].[Land] = "no"))", "Oslo Bergen"},
      {R"(Filter([Region].Leaves, [Region].[Region].CurrentMember.Properties("People") > 1000))", "Rome"},
      {R"(Filter([Region].Leaves, [}ElementAttributes_Region].([}ElementAttributes_Region].[Land]) <> "NO"))",
       "Rome"},
      {"Filter([Region].Leaves, [C].([Month].[Jan], [M].[Amount]) * 2 >= 4 AND NOT [Region].[People] > 0)",
       "Bergen"},
      {R"(Filter(TM1SubsetAll([Region]), InStr([Region].CurrentMember.Name, "th") > 0 OR Len([Region].CurrentMember.Name) = 3))",
       "All North South"},
      {"Filter(TM1SubsetAll([Region]), IsLeaf([Region].CurrentMember))", "Oslo Bergen Rome"},
      {R"(TM1FilterByPattern(TM1SubsetAll([Region]), "?o*H"))", "North South"},
      {R"(TM1FilterByPattern(TM1SubsetAll([Region]), "chris*", "Old Name"))", "Oslo"},
      {"TM1Sort([Region].Leaves, DESC)", "Rome Oslo Bergen"},
      {"TM1SortByIndex({[Region].[Rome], [Region].[All]}, ASC)", "All Rome"},
      {"Order([Region].Leaves, [Region].[People], BDESC)", "Rome Oslo Bergen"},
      {"Hierarchize({[Region].[Rome], [Region].[Bergen], [Region].[South]})", "Bergen South Rome"},
      {R"(TM1SubsetToSet([Region].[Region], "cold", "public"))", "Christiania Bergen"},
      {"{[Region].[Cold]}", "Christiania Bergen"},
      {"Intersect([Region].[North].Children, [Region].[South].Children)", "Oslo"},
      {"Tail([Month].Members, 2) + Subset([Month].Members, 0, 1)", "Feb Mar Jan"},
      {"{[Month].[Mar].Lag(2), [Month].[Jan].NextMember, [Month].[Jan].PrevMember, [Month].Members.Item(2)}",
       "Jan Feb Mar"},
      {"{[Region].[All].LastChild.FirstChild.Ancestors}", "South All"},
      {R"(StrToMember("[Month].[" + "Feb]"))", "Feb"}};
  for (const auto& [expression, expected] : cases) BOOST_TEST(client.set(expression) == expected, expression);
  BOOST_TEST(client.axes("SELECT Filter([Region].Leaves, [M].[Amount] > 0) ON 0 FROM C WHERE [Feb]") ==
             "Rome | Feb,Amount");

  client.create("Dimensions('Month')/Hierarchies('Month')/Subsets",
                R"({"Name":"Loop","Expression":"{[Month].[Loop]}"})");
  for (const char* bad : {"{[Month].[Loop]}", R"(TM1SubsetToSet([Month], "None"))",
                          R"(Filter([Month].Members, [Month].CurrentMember.Properties("x") = 1))"}) {
    BOOST_TEST(client.post("ExecuteMDXSetExpression", mdx_body(bad)).status == 400U, bad);
  }
}

BOOST_AUTO_TEST_CASE(fed_rule_cells_count_in_totals_and_non_empty) {
  small_model m(options_with([](options& o) { o.feed_rule_cells = true; }));
  BOOST_TEST(m.client
                 .send("PATCH", "Cubes('C')",
                       R"({"Rules":"['Count','Jan'] = N: ['Amount'] * 10; ['Count','Mar'] = N: ['All'];"})")
                 .status == 204U);
  BOOST_TEST(m.client.values(
                 "SELECT NON EMPTY {[North], [Oslo]} * {[Jan], [Feb]} ON 0 FROM C WHERE [Count]") == "30 10");
  BOOST_TEST(m.client.values("SELECT FROM C WHERE ([Count], [Mar])", "Status") == "Error");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
