#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_views_test)

namespace {

constexpr const char* months = "Dimensions('Month')/Hierarchies('Month')";

std::string month(const std::string& name) {
  return json_text(months + ("/Elements('" + name + "')"));
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(subsets, small_model) {
  const std::string subset = months + std::string("/Subsets('Some')");
  const auto elements = [&] { return json_list(client.get(subset + "/Elements"), "/value", "/Name"); };
  client.create(months + std::string("/Subsets"),
                R"({"Name":"Some","Elements@odata.bind":[)" + month("MAR") + "," + month("Jan") + "]}");
  BOOST_TEST(elements() == "Mar Jan");
  BOOST_TEST(client.post(months + std::string("/Subsets"), R"({"Name":"some"})").status == 400U);
  client.send("PUT", subset + "/Elements/$ref", R"([{"@odata.id":)" + month("Feb") + "}]");
  BOOST_TEST(elements() == "Feb");
  client.send("PATCH", subset, R"({"Expression":"[Month].Members"})");
  client.create(subset + "/tm1.SaveAs", R"({"Name":"Some","MakePrivate":true,"MakeStatic":true})");
  client.send("DELETE", months + std::string("/Elements('Jan')"));
  client.create(months + std::string("/Elements"), R"({"Name":"Apr"})");
  BOOST_TEST(elements() == "Feb Mar Apr");
  BOOST_TEST(client.set(R"(TM1SubsetToSet([Month], "Some"))") == "Feb Mar");
  BOOST_TEST(tm1.count().subsets == 2U);
  BOOST_TEST(client.send("DELETE", subset).status == 204U);
  BOOST_TEST(tm1.count().subsets == 1U);
}

BOOST_FIXTURE_TEST_CASE(views_are_kept_and_executed, small_model) {
  const auto cells = [&](const std::string& view) {
    return json_list(client.post("Cubes('C')/Views('" + view + "')/tm1.Execute?$expand=Cells", ""), "/Cells",
                     "/Value");
  };
  client.create(months + std::string("/Subsets"), R"({"Name":"Year","Expression":"[Month].Members"})");
  client.create("Cubes('C')/Views",
                R"json({"@odata.type":"ibm.tm1.api.v1.NativeView","Name":"native","SuppressEmptyColumns":true,
    "Columns":[{"Subset@odata.bind":"Dimensions('Month')/Hierarchies('Month')/Subsets('Year')"}],
    "Titles":[{"Subset":{"Hierarchy@odata.bind":"Dimensions('Region')/Hierarchies('Region')","Expression":"[Region].Members"},
               "Selected@odata.bind":"Dimensions('Region')/Hierarchies('Region')/Elements('Rome')"}]})json");
  client.create("Cubes('C')/Views",
                R"({"@odata.type":"#ibm.tm1.api.v1.MDXView","Name":"mdx","MDX":"SELECT nonsense"})");
  BOOST_TEST(cells("native") == "4 8");
  BOOST_TEST(client.post("Cubes('C')/Views('mdx')/tm1.Execute", "").status == 400U);
  client.send("PATCH", "Cubes('C')/Views('mdx')", mdx_body(amounts));
  BOOST_TEST(cells("mdx") == "1 2 4");

  const reply both = client.get(
      "Cubes('C')/Views?$expand=tm1.NativeView/Columns/Subset($select=Name),tm1.NativeView/Titles/"
      "Selected($select=Name),tm1.NativeView/Titles/Subset");
  BOOST_TEST(json_list(both, "/value", "/@odata.type") ==
             "#ibm.tm1.api.v1.NativeView #ibm.tm1.api.v1.MDXView");
  BOOST_TEST(json_at(both, "/value/0/Columns") == R"([{"Subset":{"Name":"Year"}}])");
  BOOST_TEST(json_at(both, "/value/0/Titles/0/Selected/Name") == "Rome");
  BOOST_TEST(json_at(both, "/value/0/Titles/0/Subset/Expression") == "[Region].Members");
  BOOST_TEST(json_at(both, "/value/1/MDX") == amounts);
  BOOST_TEST(outcome(client.send("DELETE", months + std::string("/Subsets('Year')"))) ==
             "400 Subset 'Year' is used by view 'native'.");

  client.run(
      "ViewDestroy('C', 'mdx'); ViewCreateByMDX('C', 'kept', ''); ViewCreateByMDX('C', 'temporary', '', 1);");
  client.run("ViewCreateByMDX('C', 'rolled back', ''); ProcessRollback;");
  BOOST_TEST(json_list(client.get("Cubes('C')/Views?$select=Name"), "/value", "/Name") == "native kept");
  BOOST_TEST(tm1.count().views == 2U);
}

BOOST_FIXTURE_TEST_CASE(version_11_keeps_flat_blobs, small_model) {
  const std::string file = "Contents('Blobs')/Contents('a b.csv')";
  const std::string large(600000, 'x');
  client.upload("a b.csv", large);
  BOOST_TEST((client.get(file + "/Content").body == large));
  client.send("PUT", file + "/Content", gzipped("new"), "Content-Encoding: gzip\r\n");
  BOOST_TEST(client.get(file + "/Content").body == "new");
  BOOST_TEST(client
                 .post("Contents('Blobs')/Contents",
                       R"({"@odata.type":"#ibm.tm1.api.v1.Document","Name":"A B.csv"})")
                 .status == 400U);
  BOOST_TEST(
      client.post("Contents('Blobs')/Contents", R"({"@odata.type":"#ibm.tm1.api.v1.Folder","Name":"f"})")
          .status == 400U);
  BOOST_TEST(client.post(file + "/Content/mpu.CreateMultipartUpload", "{}").status == 404U);
  BOOST_TEST(client.send("PUT", "Contents('Blobs')/Contents('missing')/Content", "x").status == 404U);
  BOOST_TEST(client.get("Contents('Files')").status == 404U);
  BOOST_TEST(tm1.count().files == 1U);
  client.send("DELETE", file);
  BOOST_TEST(tm1.count().files == 0U);
}

BOOST_AUTO_TEST_CASE(version_12_has_folders_and_uploads_in_parts) {
  small_model m(options_with([](options& o) { o.version = product_version::v12; }));
  const std::string folder = "Contents('Files')/Contents('f')";
  const std::string content = folder + "/Contents('x')/Content";
  m.client.create("Contents('Files')/Contents", R"({"@odata.type":"#ibm.tm1.api.v1.Folder","Name":"f"})");
  m.client.create(folder + "/Contents", R"({"@odata.type":"#ibm.tm1.api.v1.Document","Name":"x"})");
  const std::string upload =
      content + "/!uploads('" +
      json_at(m.client.post(content + "/mpu.CreateMultipartUpload", "{}"), "/UploadID") + "')";
  const auto part = [&](const char* bytes) {
    const reply added = m.client.post(upload + "/Parts", bytes);
    return R"({"PartNumber":)" + json_at(added, "/PartNumber") + R"(,"ETag":)" +
           json_text(json_at(added, "/@odata.etag")) + "}";
  };
  const std::string last = part("two");
  const std::string first = part("one ");
  BOOST_TEST(m.tm1.count().uploads == 1U);
  BOOST_TEST(m.client.post(upload + "/mpu.Complete", R"({"Parts":[{"PartNumber":1,"ETag":"x"}]})").status ==
             400U);
  m.client.create(upload + "/mpu.Complete", R"({"Parts":[)" + first + "," + last + "]}");
  BOOST_TEST(m.client.get(content).body == "one two");
  BOOST_TEST(m.client.run("If(FileExists('f/x') = 0); ProcessError; EndIf;") == "CompletedSuccessfully");
  BOOST_TEST(json_list(m.client.get("Contents('Files')/Contents"), "/value", "/Name") == "f");
  m.client.send("DELETE", folder);
  BOOST_TEST(m.tm1.count().files + m.tm1.count().uploads == 0U);
  BOOST_TEST(m.client.get("Configuration/ProductVersion/$value").body.starts_with("12."));
  BOOST_TEST(m.client.get("Cubes('}CubeProperties')").status == 404U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
