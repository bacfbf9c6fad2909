#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "support/books.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/numbers.hpp"

namespace tm1flow::test {

namespace fs = std::filesystem;
namespace json = boost::json;

BOOST_AUTO_TEST_SUITE(mapping_test)

namespace {

using table = std::vector<lines>;
/// Column to field.
using record = std::map<std::string, std::string>;

const std::map<std::string, std::string, std::less<>> error_words{
    {"unknown_column", "no column"},       {"no_join_columns", "no column to join on"},
    {"column_clash", "already a column"},  {"unmapped_row", "has no row for"},
    {"ambiguous_mapping", "is ambiguous"}, {"missing_element", "has no element"}};

/// One folder of test/data/mapping, run on a server of its own.
class mapping_case {
 public:
  mapping_case(fs::path folder, const write_path& path)
      : folder_(std::move(folder)),
        path_(path),
        options_(json::parse(read_file(folder_ / "case.json")).as_object()),
        input_(parse_csv(read_file(folder_ / "input.csv"))),
        expected_(parse_csv(read_file(folder_ / "expected.csv"))),
        is_folded_(options_.contains("case_and_space_insensitive_inputs")),
        h_(server_options(), false) {
    std::string steps = json::serialize(options_);
    has_cube_form_ = steps.find("\"pivot\"") == std::string::npos && !options_.contains("audit_mode");
    if (input_.front().back() == "Value") add_source();
    if (has_cube_form_) add_target();
    if (path.is_admin) return;
    h_.close();
    h_.server.set_user("clerk", "apple", false);
    h_.config.user = "clerk";
  }

  void run() {
    const bool has_source = input_.front().back() == "Value";
    const bool needs_target = options_.contains("target_dimensions") || options_.contains("target_elements");
    BOOST_REQUIRE(has_cube_form_ || (has_source && !needs_target));
    json::object keys = job_keys();
    if (has_cube_form_) {
      json::object importing = keys;
      importing["job"] = "import";
      importing["source_csv_file_path"] = "input.csv";
      BOOST_TEST_CONTEXT("import") {
        check_load(importing);
      }
    }
    if (!has_source) return;
    keys["data_mdx"] = query_of("Source", source_dimensions_);
    keys["skip_zeros"] = true;
    keys["job"] = "copy";
    BOOST_TEST_CONTEXT("copy") {
      if (has_cube_form_) check_load(keys);
    }
    if (needs_target) return;
    keys["job"] = "export";
    keys["target_csv_output_dir"] = h_.output().string();
    BOOST_TEST_CONTEXT("export") {
      if (run_job(keys)) compare(parse_csv(read_file(h_.output() / "Source.csv")), false);
    }
  }

 private:
  emulator::options server_options() const {
    emulator::options options;
    options.version = path_.version;
    return options;
  }

  static lines list_of(const json::value& array) {
    lines names;
    for (const json::value& name : array.as_array()) names.emplace_back(name.as_string());
    return names;
  }

  bool is_text(const std::string& element) const {
    const json::value* const measures = options_.if_contains("string_measures");
    return measures != nullptr &&
           std::ranges::any_of(list_of(measures->as_object().begin()->value()),
                               [&](const std::string& one) { return text::same_name(one, element); });
  }

  static lines elements_in(const table& rows, const std::string& name) {
    lines found;
    for (std::size_t column = 0; column < rows.front().size(); ++column) {
      for (std::size_t row = 1; row < rows.size() && text::same_name(rows.front()[column], name); ++row) {
        found.push_back(rows[row][column]);
      }
    }
    return found;
  }

  /// One dimension serves both cubes, unless the case lists the target's elements.
  void add_dimension_once(const std::string& name) {
    if (!dimensions_.insert(text::fold(name)).second) return;
    lines elements = elements_in(expected_, name);
    const json::value* const listed = options_.contains("target_elements")
                                          ? options_.at("target_elements").as_object().if_contains(name)
                                          : nullptr;
    std::ranges::copy(listed != nullptr ? list_of(*listed) : elements_in(input_, name),
                      std::back_inserter(elements));
    hierarchy members{name, {"Unused"}};
    std::set<std::string> seen;
    for (const std::string& element : elements) {
      if (seen.insert(text::fold(element)).second) {
        (is_text(element) ? members.strings : members.numeric).push_back(element);
      }
    }
    add_dimension(h_, {members});
  }

  void add_cube_of(const std::string& name, lines& dimensions) {
    for (const std::string& dimension : dimensions) add_dimension_once(dimension);
    std::ranges::stable_partition(dimensions,
                                  [](const std::string& one) { return !text::same_name(one, "Measure"); });
    add_cube(h_, name, dimensions);
  }

  void add_source() {
    // A cube cannot hold names that its dimensions lack.
    if (options_.contains("target_elements")) return input_.front().back().clear();
    source_dimensions_.assign(input_.front().begin(), input_.front().end() - 1);
    add_cube_of("Source", source_dimensions_);
    const any_job load =
        parse_job({{"job", "import"}, {"target_cube_name", "Source"}, {"source_csv_file_path", "input.csv"}},
                  folder_)
            .job;
    BOOST_REQUIRE(h_.run(load).succeeded());
  }

  void add_target() {
    target_dimensions_ = options_.contains("target_dimensions") ? list_of(options_.at("target_dimensions"))
                                                                : expected_.front();
    if (options_.contains("expect_error") && !options_.contains("target_dimensions")) {
      target_dimensions_ = input_.front();
    }
    std::erase_if(target_dimensions_,
                  [](const std::string& name) { return name.empty() || text::same_name(name, "Value"); });
    if (target_dimensions_.size() == 1) target_dimensions_.emplace_back("Padding");
    add_cube_of("Target", target_dimensions_);
  }

  static std::string query_of(const std::string& cube, const lines& dimensions) {
    std::string axis;
    for (const std::string& name : dimensions) {
      axis += (axis.empty() ? "" : " * ") + text::mdx_name(name) + ".Members";
    }
    return "SELECT " + axis + " ON 0 FROM [" + cube + ']';
  }

  json::object job_keys() const {
    json::object keys = options_;
    for (const char* key : {"description", "expected_from", "note", "expect_error", "string_measures",
                            "target_dimensions", "target_elements", "case_and_space_insensitive_inputs"}) {
      keys.erase(key);
    }
    std::string spelt = json::serialize(keys);
    boost::replace_all(spelt, "\"mapping_csv\"", "\"mapping_csv_file_path\"");
    keys = json::parse(spelt).as_object();
    keys["state_directory"] = h_.folder.path.string();
    if (path_.use_blob) keys["use_blob"] = *path_.use_blob;
    return keys;
  }

  /// False if the case expects an error, and that has been checked.
  bool run_job(const json::object& keys) {
    std::string failure;
    try {
      const report done = h_.run(parse_job(keys, folder_).job);
      if (!done.succeeded()) failure = done.slices.at(0).error->what();
    } catch (const error& refusal) {
      failure = refusal.what();
    }
    const json::value* const kind = options_.if_contains("expect_error");
    if (kind != nullptr) BOOST_TEST(mentions(failure, error_words.at(std::string(kind->as_string()))));
    if (kind == nullptr) BOOST_TEST(failure.empty(), failure);
    return kind == nullptr && failure.empty();
  }

  void check_load(json::object keys) {
    keys["target_cube_name"] = "Target";
    keys["target_clear_set_mdx_list"] = json::array{text::mdx_name(target_dimensions_.front()) + ".Members"};
    keys["allow_empty_source"] = true;
    if (target_dimensions_.back() == "Padding") {
      keys["target_dim_mapping"] = json::object{{"Padding", "Unused"}};
    }
    const bool has_result = run_job(keys);
    query_options filled;
    filled.skip_zeros = true;
    const table stored = parse_csv(h_.query(query_of("Target", target_dimensions_), filled));
    if (has_result) return compare(stored, true);
    BOOST_TEST(stored.size() == 1U);
  }

  record record_of(const table& rows, std::size_t row) const {
    record one;
    for (std::size_t i = 0; i < rows[row].size(); ++i) {
      const std::string name = is_folded_ ? text::fold(rows.front()[i]) : rows.front()[i];
      const bool is_value = text::same_name(name, "Value");
      if (name != "Padding") {
        one[is_value ? "Value" : name] = is_folded_ && !is_value ? text::fold(rows[row][i]) : rows[row][i];
      }
    }
    return one;
  }

  /// Without zeros, which a cube does not store, and if `in_cube` one for each cell.
  std::vector<record> records_of(const table& rows, bool in_cube) const {
    std::vector<record> records;
    std::map<record, double> sums;
    for (std::size_t row = 1; row < rows.size(); ++row) {
      record one = record_of(rows, row);
      const bool is_number = one.contains("Value") && std::ranges::none_of(one, [&](const auto& field) {
                               return is_text(field.second);
                             });
      if (is_number && in_cube) {
        const double number = std::strtod(one.extract("Value").mapped().c_str(), nullptr);
        sums[one] += number;
      } else {
        if (is_number) one["Value"] = rounded(std::strtod(one["Value"].c_str(), nullptr));
        if (!is_number || one["Value"] != "0") records.push_back(std::move(one));
      }
    }
    for (const auto& sum : sums) {
      if (sum.second != 0) records.emplace_back(sum.first)["Value"] = rounded(sum.second);
    }
    std::ranges::sort(records);
    return records;
  }

  std::string rounded(double number) const {
    const bool is_calculated =
        options_.contains("value_function") || options_.contains("sum_numeric_duplicates");
    return text::number_text(is_calculated ? std::round(number * 1e6) / 1e6 : number);
  }

  void compare(const table& found, bool in_cube) const {
    const auto shown = [&](const table& rows) {
      std::string text;
      for (const record& one : records_of(rows, in_cube)) {
        for (const auto& field : one) text += field.first + '=' + field.second + ' ';
        text += '\n';
      }
      return text;
    };
    BOOST_TEST(shown(found) == shown(expected_));
  }

  fs::path folder_;
  const write_path& path_;
  json::object options_;
  table input_;
  table expected_;
  bool is_folded_;
  bool has_cube_form_ = false;
  harness h_;
  std::set<std::string> dimensions_;
  lines source_dimensions_;
  lines target_dimensions_;
};

}  // namespace

BOOST_AUTO_TEST_CASE(every_case_gives_its_rows_by_file_and_by_rest) {
  std::size_t cases = 0;
  for (const auto& entry : fs::directory_iterator(fs::path(TM1FLOW_TEST_DATA) / "mapping")) {
    if (!entry.is_directory()) continue;
    ++cases;
    for (const write_path& path : {write_paths().at(1), write_paths().at(3)}) {
      BOOST_TEST_CONTEXT(entry.path().filename() << ' ' << path.name) {
        mapping_case(entry.path(), path).run();
      }
    }
  }
  BOOST_TEST(cases == 51U);
}

BOOST_AUTO_TEST_CASE(names_match_through_aliases_and_tables_are_read_again_for_each_run) {
  on_every_path([](books& b) {
    b.put("Actual,Jan,R10,Amount,1\nActual,Feb,R10,Amount,2\n");
    const any_job job = b.job(
        "copy",
        reading("[Version].[Actual], [Month].[$Month]", R"("{[Month].[Q1].Children}")") +
            R"(,"target_cube_name":"Other","mapping_steps":[{"method":"map_and_replace","mapping_csv_file_path":"map.csv",)"
            R"("mapping_dimensions":{"Region":"To"},"include_mapped_in_join":true,"mapping_filter":{"Year":"2025"}}])");
    b.folder.write("map.csv", "Region;To;Year\nnorth;R20;2025\nR10;r 20;2025\nR10;R30;2024\n");
    BOOST_TEST(succeeded(b.run(job)));
    b.folder.write("map.csv", "Region,To,Year\nR10,R30,2025\n");
    BOOST_TEST(succeeded(b.run(job)));
    BOOST_TEST(b.cells("Other") ==
               "Actual,Jan,R20,Amount,1\nActual,Jan,R30,Amount,1\nActual,Feb,R20,Amount,2\nActual,Feb,R30,"
               "Amount,2\n");
  });
}

BOOST_AUTO_TEST_CASE(
    a_pivot_refuses_two_values_for_one_place_and_an_export_never_sums_a_total_with_its_parts) {
  books b;
  b.put("Actual,Jan,R10,Amount,1\nActual,Jan,R20,Amount,2\n");
  const std::string source =
      R"("skip_zeros":true,"data_mdx":"SELECT [Region].Members ON 0 FROM [Books]","mapping_steps":)";
  BOOST_TEST(
      ended(b.run(b.job("export", source + R"([{"method":"pivot","index":"Version","columns":"Month"}])"))
                .slices.at(0),
            run_status::failed, "both go to ('Actual', 'Jan')"));
  const std::string dropping =
      source + R"([{"method":"basic_reshaping","columns_to_drop":["Region"]}],"sum_numeric_duplicates":true)";
  BOOST_TEST(
      ended(b.run(b.job("export", dropping)).slices.at(0), run_status::failed, "and its own descendant"));
  BOOST_TEST(list_files(b.output()).empty());
  const slice_report slice =
      b.run(b.job("export", dropping + R"(,"skip_consolidated_cells":true)")).slices.at(0);
  BOOST_TEST(read_file(slice.file) == "Version,Month,Measure,Value\nActual,Jan,Amount,3\n");
  BOOST_TEST(slice.cells_merged == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
