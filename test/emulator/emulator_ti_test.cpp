#include <boost/test/unit_test.hpp>

#include "emulator/fixture.hpp"

namespace tm1flow::emulator::testing {

BOOST_AUTO_TEST_SUITE(emulator_ti_test)

namespace {

/// What a text expression gives after `prolog`, or else the log.
std::string evaluate(test_client& client, const std::string& expression, const std::string& prolog = "") {
  if (client.run(prolog + "CellPutS(" + expression + ", 'C', 'Oslo', 'Jan', 'Note');") !=
      "CompletedSuccessfully") {
    return client.last_log;
  }
  return client.values("SELECT FROM C WHERE ([Oslo], [Jan], [Note])");
}

std::string variables(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    list += (i == 0 ? R"({"Name":")" : R"(,{"Name":")") + names[i] + R"(","Type":")" +
            (names[i][0] == 'n' ? "Numeric" : "String") + R"(","Position":)" + std::to_string(i + 1) + "}";
  }
  return R"("Variables":[)" + list + "]";
}

std::string loader(const std::string& file, const std::string& data, const std::string& epilog = "") {
  return R"("DataSource":{"Type":"ASCII","asciiHeaderRecords":1,"dataSourceNameForServer":")" + file +
         "\"}," + variables({"vRegion", "vValue"}) + R"(,"DataProcedure":)" + json_text(data) +
         R"(,"EpilogProcedure":)" + json_text(epilog);
}

/// The file that a process makes from a view of `C` with three dimensions.
std::string extract(test_client& client, const std::string& prolog,
                    const std::string& file = "Contents('Blobs')/Contents('out')") {
  const std::string source =
      R"("DataSource":{"Type":"TM1CubeView","dataSourceNameForServer":"C","view":"v"},)" +
      variables({"a", "b", "c"}) + R"json(,"DataProcedure":"TextOutput('out.blb', a, b, c, SValue);")json";
  const std::string status = client.run("DatasourceASCIIQuoteCharacter = '';" + prolog, source);
  return status == "CompletedSuccessfully" ? client.get(file + "/Content").body : client.last_log;
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(numbers, small_model) {
  const std::pair<const char*, const char*> cases[] = {
      {"1 + 2 * 3 ^ 2 - -4 / 8", "19.5"},
      {"-2 ^ 2", "-4"},
      {"1 \\ 0", "0"},
      {"1 % 0 & 0", "1"},
      {"~ 1 = 2", "1"},
      {"(2 <= 2) + (2 <> 2) + (3 > 2)", "2"},
      {"'a b' @= 'AB' & 'a' @< 'B' & 'a' @<> 'b'", "1"},
      {"IF(0, 1 / 0, 7)", "7"},
      {"Int(-1.5) + Round(2.5) + Mod(-1, 3) + Abs(-1) + Max(1, 2) + Min(1, 2) + Cos(0) + Sin(0)", "8"},
      {"Long('Zürich') * 10 + Scan('r', 'Zürich')", "63"},
      {"Code('a€', 2)", "8364"},
      {"Rand < 1 & Rand() >= 0 & Now > 23000", "1"},
      {"StringToNumber(' 1,250.75') + StringToNumber('') + StringToNumber('1.0e+02')", "1350.75"},
      {"StringToNumberEx('1.250,75', ',', '.')", "1250.75"},
      {"Numbr('(80)')", "80"},
      {"1E20", "1e+20"},
      {"CellGetN('C', 'christiania', 'JAN', 'Amount') + CellGetN('C', 'Size:Big', 'Jan', 'Amount')", "6"},
      {"DimSiz('Month') * 10 + DimIx('Month', 'Feb') + DimIx('Month', 'x')", "32"},
      {"CellIsUpdateable('C', 'All', 'Jan', 'Amount') + CellIsUpdateable('C', 'x', 'Jan', 'Amount') + 2 * "
       "CellIsUpdateable('C', 'All', 'Jan', 'Note')",
       "2"}};
  for (const auto& [expression, expected] : cases) {
    BOOST_TEST(evaluate(client, "NumberToString(" + std::string(expression) + ")") == expected, expression);
  }
}

BOOST_FIXTURE_TEST_CASE(text, small_model) {
  const std::pair<const char*, const char*> cases[] = {
      {"'it''s #1' | Char(13) | Char(10) | Char(8364)", "it's #1\r\n€"},
      {"'two\r\n lines'", "two lines"},
      {"Subst('Zürich', 2, 3) | Insrt('-', 'ab', 2) | Delet('äbc', 1, 2) | Subst('a', 5, 1)", "üria-bc"},
      {"Upper('ü') | Lower('Ä') | Trim('  a b ') | Str(1.256, 6, 2)", "Üäa b  1.26"},
      {R"(TimSt(366.75, '\Y-\m-\d \h:\i:\s \y'))", "1961-01-01 18:00:00 61"},
      {"ElementType('Region', '', 'All') | ElementType('M', 'M', 'Note') | DType('Region', 'Oslo') | "
       "ElementType('Region', '', 'x')",
       "CSN"},
      {"ElementType('}ElementAttributes_Region', '', 'OldName') | AttrS('Region', 'Oslo', 'Old Name')",
       "AAChristiania"},
      {"DimNm('Month', 3) | DimensionElementPrincipalName('Region', 'CHRISTIANIA') | CellGetS('C', 'North', "
       "'Mar', 'Note')",
       "MarOslocold"}};
  for (const auto& [expression, expected] : cases) {
    BOOST_TEST(evaluate(client, expression) == expected, expression);
  }
}

BOOST_FIXTURE_TEST_CASE(branches_and_loops, small_model) {
  BOOST_TEST(
      evaluate(
          client, "s",
          "s = ''; i = 0; # It's a comment\nWHILE(i < 4); i = I + 1;\rIf(i = 1); s = s | 'a'; ElseIf(i < 4);"
          "if(i = 2); s = s | 'b'; endif; Else; s = s | 'c'; EndIf; E\r\nnd; If(1, Sleep(1), "
          "ProcessError);") == "abc");
}

BOOST_FIXTURE_TEST_CASE(compile_errors_name_the_line, small_model) {
  const std::pair<std::string, const char*> cases[] = {
      {"s = 'a';\r\n\r\ns = 2;", "3 invalid string expression"},
      {"x = 'a' = 'b';", "1 invalid numeric expression"},
      {"\rx = DimSize('d');", "2 \"dimsize\" is undefined"},
      {"x = DataMinorErrorCount;", "1 \"dataminorerrorcount\" is undefined"},
      {"If(1);", "1 IF without ENDIF"},
      {"If(1); End;", "1 'end' is out of place"},
      {"Sleep(1, 2);", "1 \"sleep\" has too many"},
      {"CellPutN(1, 'C');", "1 \"cellputn\" has too few"},
      {"x = 1", "1 Syntax error"},
      {"x = 0.0000000000000000000001;", "1 numeric constant too long"},
      {"x = " + std::string(100000, '(') + "1;", "1 The expression is nested"}};
  for (const auto& [code, expected] : cases) {
    const reply errors = client.post("CompileProcess", R"({"Process":)" + process("", code) + "}");
    BOOST_TEST((json_at(errors, "/value/0/LineNumber") + " " + json_at(errors, "/value/0/Message"))
                   .starts_with(expected),
               errors.body);
    BOOST_TEST(client.run(code) == "Aborted");
  }
}

BOOST_AUTO_TEST_CASE(conversions_follow_the_locale_and_the_switch) {
  for (const bool exact : {false, true}) {
    small_model m(options_with([&](options& o) {
      o.decimal_comma = true;
      o.exact_string_to_number_ex = exact;
    }));
    m.client.run(
        "CellPutN(StringToNumber('1234.5'), 'C', 'Oslo', 'Jan', 'Amount');"
        "CellPutN(StringToNumberEx('2.5e3', '.', ''), 'C', 'Bergen', 'Jan', 'Amount');"
        "CellPutN(StringToNumberEx('0.30000000000000004', '.', '') = 0.3, 'C', 'Rome', 'Jan', 'Amount');");
    BOOST_TEST(m.client.values(amounts) == (exact ? "12345 2500 null" : "12345 2.5 1"));
    BOOST_TEST(evaluate(m.client, "NumberToString(0.5)") == "0,5");
  }
}

BOOST_AUTO_TEST_CASE(a_colon_names_a_hierarchy) {
  for (const bool always : {true, false}) {
    small_model m(options_with([&](options& o) { o.colon_always_names_hierarchy = always; }));
    m.client.create("Dimensions('Month')/Hierarchies('Month')/Elements", R"({"Name":"Run 09:30"})");
    BOOST_TEST(evaluate(m.client, "DType('Month', 'Run 09:30') | '/' | DType('Month', 'Month:Run 09:30')") ==
               (always ? "/N" : "N/N"));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_record_is_a_minor_error_and_the_others_commit) {
  for (const bool counts : {false, true}) {
    small_model m(options_with([&](options& o) { o.current_minor_error_counts = counts; }));
    m.client.upload("x.csv",
                    "Region,Value\r\n\"Oslo\",\"10\"\r\nAll,1\r\n\r\nNowhere,1\nBergen,ten\nOslo,5\nSkip,"
                    "1\nRome,\"1,000\"");
    BOOST_TEST(
        m.client.run("NumericGlobalVariable('DataMinorErrorCount'); n = 0;",
                     loader("x.csv.blb",
                            "If(vRegion @= 'skip'); ItemSkip; EndIf; CellIncrementN(StringToNumber(vValue), "
                            "'C', vRegion, 'Jan', 'Amount'); n = n + 1;",
                            "CellPutN(n * 10 + DataMinorErrorCount, 'C', 'Oslo', 'Jan', 'Count');")) ==
        "HasMinorErrors");
    BOOST_TEST(m.client.values(amounts) == "16 2 1004");
    BOOST_TEST(m.client.values("SELECT FROM C WHERE ([Oslo], [Count])") == (counts ? "33" : "30"));
    BOOST_TEST(contains(
        m.client.last_log,
        R"(Data Source line (3) Error: Data procedure line (1): Invalid key: Dimension Name: "Region")"));
    BOOST_TEST(m.client.run("", loader("x.csv", "ItemSkip;")) == "Aborted");
  }
}

BOOST_FIXTURE_TEST_CASE(files_are_in_the_servers_code_page_unless_told_otherwise, small_model) {
  const std::string copy = "CellPutS(vValue, 'C', vRegion, 'Jan', 'Note');";
  const char* note = "SELECT FROM C WHERE ([Oslo], [Jan], [Note])";
  client.upload("x", "\nOslo,\"€ \"\"a\"\", b\"");
  client.run("", loader("x.blb", copy));
  BOOST_TEST(client.values(note) == "â‚¬ \"a\", b");
  client.run("SetInputCharacterSet('TM1CS_UTF8');", loader("x.blb", copy));
  BOOST_TEST(client.values(note) == "€ \"a\", b");

  client.run("TextOutput('x.blb', '€東', 'a\"b');");
  BOOST_TEST(client.get("Contents('Blobs')/Contents('x')/Content").body == "\"\x80?\",\"a\"b\"\r\n");
  BOOST_TEST(
      client.run("SetOutputCharacterSet('x.blb', 'TM1CS_UTF8'); AsciiOutput('x.blb', '東'); ProcessError;") ==
      "Aborted");
  BOOST_TEST(client.get("Contents('Blobs')/Contents('x')/Content").body == "\xEF\xBB\xBF\"東\"\r\n");
}

BOOST_FIXTURE_TEST_CASE(a_view_gives_its_cells_as_records, small_model) {
  const std::string view =
      "ViewCreateByMDX('C', 'v', 'SELECT {[Amount], [Note]} ON 0, {[Jan], [Mar]} * {[North], [Oslo]} ON 1 "
      "FROM C', 1);";
  BOOST_TEST(extract(client, view) == "Amount,Jan,Oslo,1\r\n");
  BOOST_TEST(extract(client, view + "ViewExtractSkipCalcsSet('C', 'v', 0);") ==
             "Amount,Jan,North,3\r\nAmount,Jan,Oslo,1\r\n");
  BOOST_TEST(
      extract(
          client,
          view +
              "ViewExtractSkipZeroesSet('C', 'v', 0); ViewExtractSkipConsolidatedStringsSet('C', 'v', 0);") ==
      "Note,Jan,North,\r\nAmount,Jan,Oslo,1\r\nNote,Jan,Oslo,\r\nNote,Mar,North,cold\r\nAmount,Mar,Oslo,"
      "0\r\nNote,Mar,Oslo,\r\n");
  BOOST_TEST(tm1.count().views == 0U);

  // In cube order, with the whole subset of the title.
  client.create("Cubes('C')/Views",
                R"json({"@odata.type":"ibm.tm1.api.v1.NativeView","Name":"v","Titles":[{"Subset":
    {"Hierarchy@odata.bind":"Dimensions('Month')/Hierarchies('Month')","Expression":"[Month].Members"},
    "Selected@odata.bind":"Dimensions('Month')/Hierarchies('Month')/Elements('Jan')"}]})json");
  BOOST_TEST(extract(client, "") ==
             "Oslo,Jan,Amount,1\r\nBergen,Jan,Amount,2\r\nRome,Jan,Amount,4\r\nRome,Feb,Amount,8\r\n");
}

BOOST_AUTO_TEST_CASE(version_12_marks_empty_cells_and_a_restart_repeats_output) {
  small_model m(options_with([](options& o) {
    o.version = product_version::v12;
    o.restart_processes = true;
  }));
  BOOST_TEST(extract(m.client,
                     "ViewCreateByMDX('C', 'v', 'SELECT FROM C WHERE ([Oslo], [Feb])', 1); "
                     "ViewExtractSkipZeroesSet('C', 'v', 0);"
                     "CellIncrementN(1, 'C', 'Oslo', 'Jan', 'Amount');",
                     "Contents('Files')/Contents('out.blb')") ==
             "Oslo,Feb,Amount,4.94066e-324\r\nOslo,Feb,Amount,4.94066e-324\r\n");
  BOOST_TEST(m.client.values(amounts) == "2 2 4");
}

BOOST_FIXTURE_TEST_CASE(what_cannot_work_aborts_with_its_reason, small_model) {
  BOOST_TEST(client
                 .post("ExecuteProcess",
                       R"({"Process":)" + process("a/b", "MinorErrorLogMax = 0; ProcessError;") + "}")
                 .status == 400U);
  BOOST_TEST(client.run("", R"("DataSource":{"Type":"ODBC"})") == "Aborted");
  BOOST_TEST(client.run("NumericGlobalVariable('mine');") == "Aborted");
  BOOST_TEST(client.run("TextOutput('no/x.blb', '');") == "Aborted");
  std::string lines;
  for (int line = 0; line <= 100000; ++line) lines += "x = 1;\n";
  BOOST_TEST(client.run(lines) == "Aborted");
  BOOST_TEST(contains(client.last_log, "more than 100,000 lines"));
  client.run("TextOutput('x.blb', ''); AsciiDelete('x.blb');");
  BOOST_TEST(tm1.count().files == 0U);
}

BOOST_FIXTURE_TEST_CASE(a_process_sees_the_aliases_that_it_sets, small_model) {
  BOOST_TEST(evaluate(client, "before | DType('Region', 'Roma')",
                      "before = DType('Region', 'Roma'); AttrPutS('Roma', 'Region', 'Rome', 'Old Name');") ==
             "N");
  tm1.add_cube("About", {"Month", "}ElementAttributes_Region"});
  client.send("DELETE", "Dimensions('Region')/Hierarchies('Region')/ElementAttributes('Old Name')");
  BOOST_TEST(evaluate(client, "'=' | DType('}ElementAttributes_Region', 'Old Name')") == "=");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::emulator::testing
