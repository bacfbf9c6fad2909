// Replies that the emulator never sends: other spellings, every split, and damage.

#include <random>
#include <set>

#include <tm1flow/csv.hpp>

#include "rest/cellset_decoder.hpp"
#include "support/files.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(decoder_test)

namespace {

const std::string shape =
    R"("ID":"x","Cube":{"Name":"C","Dimensions":[{"Name":"Row"},{"Name":"M"}]},"Axes":[)"
    R"({"Ordinal":0,"Cardinality":2,"Hierarchies":[{"Name":"M","Dimension":{"Name":"M"}}],"Tuples":[)"
    R"({"Ordinal":0,"Members":[{"Name":"N","Element":{"Name":"N","Type":"Numeric"}}]},)"
    R"({"Ordinal":1,"Members":[{"Name":"S","Element":{"Name":"S","Type":"String"}}]}]},)"
    R"({"Ordinal":1,"Cardinality":2,"Hierarchies":[{"Name":"Row","Dimension":{"Name":"Row"}}],"Tuples":[)"
    R"({"Ordinal":0,"Members":[{"Name":"alias","Element":{"Name":"a\u00e9},","Type":"Numeric"}}]},)"
    R"({"Ordinal":1,"Members":[{"Name":"b","Element":{"Name":"b","Type":"Numeric"}}]}]}])";

const std::string plain_cells =
    R"({"Ordinal":0,"Status":"Data","Value":2813571753.8725324},)"
    R"({"Ordinal":1,"Status":"Data","Value":"},{\"Ordinal\":2,\"Status\":\"Data\",\"Value\":9},"},)"
    R"({"Ordinal":2,"Status":"Data","Value":-1.5E-7},)"
    R"({"Ordinal":3,"Status":"Null","Value":null})";

const std::string expected =
    "\"aé},\",N,2813571753.8725324\n"
    "\"aé},\",S,\"},{\"\"Ordinal\"\":2,\"\"Status\"\":\"\"Data\"\",\"\"Value\"\":9},\"\n"
    "b,N,-1.5e-07\nb,S,\n";

std::string cellset(const std::string& cells) {
  return '{' + shape + R"(,"Cells":[)" + cells + "]}";
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

std::string decode(const lines& pieces, const query_options& options = {}, std::size_t query_axes = 2) {
  const rest::alias_tables aliases;
  rest::cellset_decoder decoder(options, aliases, query_axes);
  cell_batch batch;
  for (const std::string& piece : pieces) decoder.write(piece, batch);
  BOOST_REQUIRE(decoder.finish());
  return std::string(csv_writer({}, *batch.layout).rows(batch));
}

error refusal_of(const std::string& json, const query_options& options = {}) {
  return error_of([&] { decode({json}, options); });
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_split_anywhere_changes_nothing) {
  const std::string json = cellset(plain_cells);
  lines bytes;
  for (std::size_t at = 0; at < json.size(); ++at) {
    BOOST_REQUIRE_EQUAL(decode({json.substr(0, at), json.substr(at)}), expected);
    bytes.push_back(json.substr(at, 1));
  }
  BOOST_TEST(decode(bytes) == expected);
}

BOOST_AUTO_TEST_CASE(spacing_order_and_unknown_properties_change_nothing) {
  std::string json = cellset(plain_cells) + "\r\n";
  for (const auto& change : std::vector<std::pair<std::string, std::string>>{
           {R"({"ID")",
            R"( {"@odata.context":"x","More":{"Cells":[{"Ordinal":0,"Status":"Data","Value":9},{}]},"ID")"},
           {R"({"Ordinal":0,"Status":"Data","Value":2813571753.8725324},)",
            "\n { \"Value\" : 2813571753.8725324 , \"X\":[{\"Value\":1},true], \"Ordinal\":0 } ,\n"},
           {R"({"Name":"alias","Element":{"Name":"a\u00e9},","Type":"Numeric"}})",
            R"({"@odata.etag":"1","Element":{"Type":"Numeric","Name":"aé},"},"Name":"alias"})"},
           {R"({"Name":"b","Element":{"Name":"b","Type":"Numeric"}})", R"({"Name":"b","Element":null})"},
           {R"("Value":null)", R"("Value":"")"}}) {
    json = replaced(json, change.first, change.second);
    BOOST_TEST(decode({json}) == expected);
  }
}

BOOST_AUTO_TEST_CASE(tuples_read_the_same_in_any_spelling) {
  // As JSON spells them. Some would equal others if their escapes were ignored.
  const lines names{"a", "ab", R"(a\\b)", R"(a\\\\b)", R"(a\b)", R"(\"}}]},)", "]}", "é", R"(\u00e9)"};
  std::mt19937 random(5);
  const auto member = [&] {
    const std::string name = '"' + names[random() % names.size()] + '"';
    const std::string element = random() % 8 == 0 ? "null" : R"({"Name":)" + name + R"(,"Type":"Numeric"})";
    return R"({"Name":)" + name + R"(,"Element":)" + element + '}';
  };
  std::string tuples;
  std::string cells;
  for (int i = 0; i < 300; ++i) {
    const std::string start = std::string(i == 0 ? "" : ",") + R"({"Ordinal":)" + std::to_string(i);
    tuples.append(start).append(R"(,"Members":[)").append(member()).append(",").append(member()).append("]}");
    cells.append(start).append(R"(,"Status":"Data","Value":)").append(std::to_string(i)).append("}");
  }
  const std::string plain =
      R"({"Cube":{"Name":"C","Dimensions":[{"Name":"A"},{"Name":"B"}]},"Axes":[{"Ordinal":0,"Hierarchies":[)"
      R"({"Name":"B","Dimension":{"Name":"B"}},{"Name":"A","Dimension":{"Name":"A"}}],"Tuples":[)" +
      tuples + R"(]}],"Cells":[)" + cells + "]}";
  std::string spaced;
  for (const char c : plain) spaced.append(c == ':' ? " " : "").push_back(c);

  const std::string parsed = decode({spaced});
  BOOST_TEST(parse_csv(parsed).size() > 64U);
  for (std::size_t at = 0; at < plain.size(); at += 331) {
    BOOST_REQUIRE(decode({plain.substr(0, at), plain.substr(at)}) == parsed);
  }
}

BOOST_AUTO_TEST_CASE(exactly_the_later_copies_of_a_tuple_are_repeats_in_memory_and_on_disk) {
  using tuple = std::array<std::uint32_t, 3>;
  std::mt19937 random(13);
  for (int round = 0; round < 400; ++round) {
    // A thinned crossjoin, with a few tuples copied or moved.
    std::vector<tuple> tuples;
    const std::uint32_t side = round % 50 == 0 ? 14 : 3;
    for (std::uint32_t i = 0; i < side * side * side; ++i) {
      if (i == 0 || random() % 3 != 0) tuples.push_back({i / side / side, i / side % side, i % side});
    }
    for (auto changes = random() % 4; changes > 0; --changes) {
      tuple& one = tuples[random() % tuples.size()];
      tuple& other = tuples[random() % tuples.size()];
      one = random() % 2 == 0 ? other : std::exchange(other, one);
    }

    rest::tuple_store store(round % 4 < 2 ? 100 : 1 << 20, {});
    for (const tuple& one : tuples) store.add(one);
    store.seal();
    std::set<tuple> seen;
    for (std::size_t i = 0; i < tuples.size(); ++i) {
      BOOST_REQUIRE(std::ranges::equal(store[i], tuples[i]));
      BOOST_REQUIRE_EQUAL(store.is_repeat(i), !seen.insert(tuples[i]).second);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_reply_that_ends_early_is_never_a_short_result) {
  query_options filtered;
  filtered.skip_zeros = true;
  const std::string json = cellset(plain_cells);
  for (std::size_t size = 0; size < json.size(); ++size) {
    BOOST_REQUIRE_EQUAL(refusal_of(json.substr(0, size), filtered).code(), errc::connection_lost);
  }
  for (const std::string ending :
       {R"(],"error":{"message":"x"}})", R"(],"Cells@odata.nextLink":"x"})", "]}<html>"}) {
    BOOST_TEST(refusal_of(json.substr(0, json.size() - 2) + ending, filtered).code() == errc::protocol);
  }
  BOOST_TEST(refusal_of('{' + shape + '}', filtered).code() == errc::protocol);
}

BOOST_AUTO_TEST_CASE(a_reply_that_contradicts_itself_is_refused) {
  const std::string json = cellset(plain_cells);
  const std::vector<std::array<std::string, 3>> damages{
      {R"({"Ordinal":2,"Status":"Data","Value":-1.5E-7},)", "", "3 of its 4 cells"},
      {R"({"Ordinal":2,"Status")", R"({"Ordinal":1,"Status")", "out of order"},
      {R"({"Ordinal":3,)", R"({"Ordinal":4,)", "outside its axes"},
      {R"({"Ordinal":2,"Status")", R"({"Status")", "no ordinal"},
      {R"({"Ordinal":2,"Status")", R"(7,{"Ordinal":2,"Status")", "not an object"},
      {"-1.5E-7", "1e999", "does not fit"},
      {"-1.5E-7", "nan", "not JSON"},
      {"-1.5E-7", "true", "no ordinal or value"},
      {R"("Cardinality":2)", R"("Cardinality":3)", "some of its tuples"},
      {R"({"Ordinal":1,"Members")", R"({"Ordinal":0,"Members")", "out of order"},
      {R"([{"Name":"Row"},)", R"([{"Name":"Row"},{"Name":"Other"},)", "no axis holds the dimension 'Other'"},
      {R"([{"Name":"Row"},)", "[", "another cube"}};
  for (const auto& damage : damages) {
    BOOST_TEST(is_error(refusal_of(replaced(json, damage[0], damage[1])), errc::protocol, damage[2]));
  }
  BOOST_TEST(
      is_error(error_of([&] { decode({json}, {}, 1); }), errc::protocol, "WHERE holds more than one tuple"));
}

BOOST_AUTO_TEST_CASE(errors_and_text_in_numeric_cells_are_not_values) {
  const std::string json = cellset(plain_cells);
  BOOST_TEST(is_error(refusal_of(replaced(json, "-1.5E-7", "\"NaN\"")), errc::cell_error, "('b', 'N')"));
  BOOST_TEST(is_error(refusal_of(replaced(json, "\"Null\"", "\"Error\"")), errc::cell_error, "('b', 'S')"));
  BOOST_TEST(refusal_of(replaced(json, "\"Null\"", "2")).code() == errc::cell_error);
  const std::string calculated = replaced(json, R"({"Name":"b","Type":"Numeric"})", "null");
  BOOST_TEST(refusal_of(replaced(calculated, "-1.5E-7", "\"-INF\"")).code() == errc::cell_error);
  BOOST_TEST(mentions(decode({replaced(calculated, "-1.5E-7", "\"text\"")}), "b,N,text\n"));
}

BOOST_AUTO_TEST_CASE(a_slicer_without_coordinates_changes_nothing) {
  for (
      const std::string slicer :
      {R"({"Ordinal":2,"Hierarchies":[],"Tuples":[]},)",
       R"({"Ordinal":2,"Hierarchies":[{"Name":"Sandboxes","Dimension":{"Name":"Sandboxes"}}],"Tuples":[{"Members":[{"Name":"Base"}]}]},)"}) {
    const auto with_slicer = [&](const std::string& cells) {
      return replaced(cellset(cells), R"("Axes":[)", R"("Axes":[)" + slicer);
    };
    BOOST_TEST(decode({with_slicer(plain_cells)}) == expected);
    BOOST_TEST(is_error(refusal_of(with_slicer("")), errc::protocol, "0 of its 4 cells"));
  }
}

BOOST_AUTO_TEST_CASE(random_damage_gives_an_error_or_four_cells) {
  std::mt19937 random(11);
  for (int round = 0; round < 3000; ++round) {
    std::string json = cellset(plain_cells);
    const std::size_t from = random() % json.size();
    const std::string moved = json.substr(random() % json.size(), random() % 40);
    json.replace(from, random() % 40, round % 2 == 0 ? moved : "");
    try {
      const std::string rows = decode({json});
      BOOST_REQUIRE_MESSAGE(parse_csv(rows).size() == 4, json);
    } catch (const error& failure) {
      BOOST_REQUIRE(failure.code() != errc::internal);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
