#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_odata_test)

namespace {

constexpr const char* two_months =
    "SELECT {[Month].[Jan], [Month].[Feb]} ON 0, {[Region].[Oslo], [Region].[Rome]} ON 1 FROM C";

struct with_cellset : small_model {
  std::string ordinals(const std::string& options) {
    return json_list(client.get(path + "/Cells?" + options), "/value", "/Ordinal");
  }

  std::string id = json_at(client.query(two_months), "/ID");
  std::string path = "Cellsets('" + id + "')";
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(properties_follow_the_schema_not_the_request, with_cellset) {
  const reply result =
      client.get(path +
                 "?$expand=Cells($select=Value,Ordinal;$filter=Value ne 0 and Value ne null and Value ne ''),"
                 "Axes($top=1;$expand=Tuples($expand=Members(select=Name)), Hierarchies($select=UniqueName)),"
                 "Cube($select=Name;$expand=Dimensions($select=Name))");
  BOOST_TEST(
      result.body.substr(result.body.find(R"("ID")")) ==
      R"("ID":")" + id +
          R"(",)"
          R"("Cube":{"Name":"C","Dimensions":[{"Name":"Region"},{"Name":"Month"},{"Name":"M"}]},)"
          R"("Axes":[{"Ordinal":0,"Cardinality":2,"Hierarchies":[{"UniqueName":"[Month].[Month]"}],"Tuples":[)"
          R"({"Ordinal":0,"Members":[{"Name":"Jan"}]},{"Ordinal":1,"Members":[{"Name":"Feb"}]}]}],)"
          R"("Cells":[{"Ordinal":0,"Value":1},{"Ordinal":2,"Value":4},{"Ordinal":3,"Value":8}]})");
}

BOOST_FIXTURE_TEST_CASE(filters_come_before_paging, with_cellset) {
  BOOST_TEST(ordinals("$skip=1&$top=2") == "1 2");
  BOOST_TEST(ordinals("$skip=9").empty());
  BOOST_TEST(ordinals("$filter=Value ne null&$skip=1&$top=1") == "2");
  BOOST_TEST(ordinals("$filter=Value gt 1 and Value le 4 or Ordinal eq 0") == "0 2");
  BOOST_TEST(ordinals("$filter=not (Value ge 4 or Value lt -1.5)") == "0 1");
  BOOST_TEST(ordinals("$filter=Status eq 0") == "1");
  BOOST_TEST(ordinals("$filter=Status eq 'Data' and Consolidated eq false and not RuleDerived") == "0 2 3");
}

BOOST_FIXTURE_TEST_CASE(parts_of_a_cellset_have_paths, with_cellset) {
  BOOST_TEST(client.get(path + "/Cells/$count").body == "4");
  BOOST_TEST(json_at(client.get(path + "/Cells?$count=true&$top=1&$filter=Value gt 1"), "/@odata.count") ==
             "2");
  BOOST_TEST(json_list(client.get(path + "/Axes(1)/Tuples?$expand=Members"), "/value", "/Members/0/Name") ==
             "Oslo Rome");
  BOOST_TEST(client.get(path + "/Axes(3)").status == 404U);
  BOOST_TEST(json_at(client.get("Cellsets"), "/value") == "[]");
  BOOST_TEST(client.send("DELETE", path).status == 204U);
  BOOST_TEST(client.send("DELETE", path).status == 404U);
}

BOOST_FIXTURE_TEST_CASE(compact_json_lists_values_in_the_order_of_its_context, with_cellset) {
  const reply result = client.send("GET", path + "?$expand=Cells($select=Value,Ordinal;$top=2)", "",
                                   "Accept: application/json;tm1.compact=v0;odata.metadata=none\r\n");
  BOOST_TEST(result.body ==
             R"({"@odata.context":"$metadata#Cellsets(Cells(Ordinal,Value))/$entity","value":[")" + id +
                 R"(",[[0,1],[1,null]]]})");
}

BOOST_AUTO_TEST_CASE(properties_can_be_reversed) {
  small_model model(options_with([](options& o) { o.reverse_properties = true; }));
  const reply result =
      model.client.query(two_months, "?$expand=Cells($select=Ordinal,Value;$top=1),Cube($select=Name)");
  BOOST_TEST(result.body.starts_with(R"({"Cells":[{"Value":1,"Ordinal":0}],"Cube":{"Name":"C"},"ID":)"));
}

BOOST_FIXTURE_TEST_CASE(members_lead_to_elements_parents_and_hierarchies, small_model) {
  const reply result = client.post(
      "ExecuteMDXSetExpression?$expand=Tuples($expand=Members($select=Name,Weight,Attributes/OldName;"
      "$expand=Element($select=Name,Type),Parent($select=Name),Hierarchy($select=Name;$expand=Dimension)))",
      mdx_body("{[Region].[South^Christiania], [Region].[All]}"));
  BOOST_TEST(json_at(result, "/Tuples/0/Members/0") ==
             R"({"Name":"Christiania","Weight":-1,"Attributes":{"Old Name":"Christiania"},)"
             R"("Hierarchy":{"Name":"Region","Dimension":{"Name":"Region","UniqueName":"[Region]"}},)"
             R"("Element":{"Name":"Oslo","Type":"Numeric"},"Parent":{"Name":"South"}})");
  BOOST_TEST(json_at(result, "/Tuples/1/Members/0/Parent") == "null");
  BOOST_TEST(client.send("DELETE", "MemberSets(" + json_at(result, "/Ordinal") + ")").status == 204U);
  BOOST_TEST(tm1.count().member_sets == 0U);
}

BOOST_FIXTURE_TEST_CASE(bad_requests_are_refused_and_leave_nothing, small_model) {
  for (const char* options :
       {"?$expand=Cells($select=Colour)", "?$expand=Cells(", "?$expand=Nothing", "?$top=-1", "?$select=%"}) {
    BOOST_TEST(client.query(two_months, options).status == 400U, options);
  }
  BOOST_TEST(client.get("Cubes?$filter=" + std::string(5000, '(')).status == 400U);
  BOOST_TEST(client.post("ExecuteMDX", std::string(5000, '[')).status == 400U);
  BOOST_TEST(client.post("ExecuteMDX", R"({"MDX":1})").status == 400U);
  BOOST_TEST(outcome(client.get("Cubes?$search=Name")) ==
             "501 The query option '$search' is not implemented by the emulator.");
  BOOST_TEST(client.query(two_months, "?!sandbox=x").status == 404U);
  BOOST_TEST(client.post("Cubes('C')/tm1.Clear", "{}").status == 404U);
  BOOST_TEST(tm1.count().cellsets == 0U);
}

BOOST_FIXTURE_TEST_CASE(filters_have_text_functions_and_lists_can_be_ordered, small_model) {
  const auto names = [&](const std::string& query) {
    return json_list(client.get("Dimensions('Region')/Hierarchies('Region')/Elements?" + query), "/value",
                     "/Name");
  };
  BOOST_TEST(names("$filter=contains(tolower(Name),'o') and startswith(Name,'O') eq false") ==
             "North South Rome");
  BOOST_TEST(names("$filter=endswith(toupper(replace(Name,'th','')),'OR') or length(Name) eq 3") ==
             "All North");
  BOOST_TEST(names("$orderby=Level,Name desc&$skip=1&$top=3") == "Oslo Bergen South");
  BOOST_TEST(client.get("Cubes?$filter=contains(Name)").status == 400U);
  BOOST_TEST(client.get("Cubes?$filter=year(Name) eq 1").status == 501U);
  BOOST_TEST(client.get("Cubes('C')/MeasuresDimension").status == 204U);
}

BOOST_FIXTURE_TEST_CASE(a_partition_is_a_rectangle, small_model) {
  add_grid(tm1, 4, 4);
  const std::string cellset = "Cellsets('" + json_at(client.query(whole_grid), "/ID") + "')/tm1.GetPartition";
  BOOST_TEST(json_list(client.get(cellset + "(Begin=1, End=10)?$select=Ordinal"), "/value", "/Ordinal") ==
             "1 2 5 6 9 10");
  BOOST_TEST(json_list(client.get(cellset + "(Begin=3,End=4)"), "/value", "/Ordinal").empty());
  BOOST_TEST(client.get(cellset + "(Begin=0,End=16)").status == 400U);
}

BOOST_AUTO_TEST_CASE(flags_are_wrong_without_their_company) {
  for (const bool needs_company : {true, false}) {
    small_model m(options_with([&](options& o) { o.flags_need_company = needs_company; }));
    BOOST_TEST(m.client.send("PATCH", "Cubes('C')", R"({"Rules":"['Count'] = N: 1;"})").status == 204U);
    const auto flag = [&](const std::string& name) {
      return json_at(
          m.client.query("SELECT FROM C WHERE ([Oslo], [Count])", "?$expand=Cells($select=" + name + ")"),
          "/Cells/0/" + name);
    };
    BOOST_TEST(flag("RuleDerived") == (needs_company ? "false" : "true"));
    BOOST_TEST(flag("Updateable") == (needs_company ? "6" : "268435462"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
