#include "support/books.hpp"

#include <utility>

#include <boost/json/parse.hpp>

namespace tm1flow::test {

namespace json = boost::json;
namespace {

emulator::options on(const write_path& path, emulator::options options) {
  options.version = path.version;
  return options;
}

}  // namespace

const std::vector<write_path>& write_paths() {
  static const std::vector<write_path> paths{
      {"by file"},
      {"files both ways, on version 12", emulator::product_version::v12, true},
      {"by REST", emulator::product_version::v12, false},
      {"without admin rights", emulator::product_version::v11, {}, false}};
  return paths;
}

books::books(write_path way, emulator::options options, const std::string& rules)
    : harness(on(way, std::move(options)), false), path(std::move(way)) {
  add_dimension(*this, {{"Version", {"Actual", "Plan", "Forecast"}}});
  add_dimension(*this, {{"Month",
                         {"Jan", "Feb", "Mar", "Apr", "May", "Jun"},
                         {},
                         {{"Q1", "Jan"},
                          {"Q1", "Feb"},
                          {"Q1", "Mar"},
                          {"Q2", "Apr"},
                          {"Q2", "May"},
                          {"Q2", "Jun"},
                          {"H1", "Q1"},
                          {"H1", "Q2"}}}});
  add_dimension(*this, {{"Region",
                         {"R10", "R20", "R30", "New York"},
                         {},
                         {{"Coast", "R10"}, {"Coast", "R20"}, {"Inland", "R20"}, {"Inland", "R30"}}}});
  add_attribute(*this, "Region", "Label", "Alias", {{"R10", "North"}});
  add_dimension(*this, {{"Measure", {"Amount", "Price"}, {"Note"}}});
  add_cube(*this, "Books", book_dimensions, rules);
  add_cube(*this, "Other", book_dimensions);
  if (path.is_admin) return;
  close();
  server.set_user("clerk", "apple", false);
  config.user = "clerk";
}

void books::as_admin(const std::function<void()>& change) {
  close();
  const std::string user = std::exchange(config.user, "admin");
  change();
  close();
  config.user = user;
}

any_job books::job(const std::string& kind, const std::string& keys) const {
  json::object document = json::parse('{' + keys + '}').as_object();
  document.emplace("job", kind);
  document.emplace("state_directory", "state");
  if (path.use_blob) document.emplace("use_blob", *path.use_blob);
  if (kind == "export") document.emplace("target_csv_output_dir", "out");
  if (kind == "import") {
    document.emplace("target_cube_name", "Books");
    if (!document.contains("source_csv_file_path")) document.emplace("source_directory", "in");
  }
  return parse_job(document, folder.path).job;
}

void books::file(const std::string& name, const std::string& rows) const {
  folder.write("in/" + name, book_header + rows);
}

void books::put(const std::string& cells, const std::string& cube) {
  std::vector<cell> updates;
  for (lines row : parse_csv(cells)) {
    const std::string content = row.back();
    row.pop_back();
    updates.push_back(
        {row, row.back() == "Note" ? emulator::cell_value(content) : std::strtod(content.c_str(), nullptr)});
  }
  write_cells(*this, cube, book_dimensions, updates);
}

std::string books::cells(const std::string& cube, const std::string& sandbox) {
  query_options options;
  options.skip_zeros = options.skip_consolidated_cells = options.skip_rule_derived_cells = true;
  options.sandbox_name = sandbox;
  const std::string text = query(
      "SELECT [Version].Members * [Month].Members * TM1SubsetAll([Region]) * [Measure].Members ON 0 FROM [" +
          cube + ']',
      options);
  return text.substr(book_header.size());
}

void on_every_path(const std::function<void(books&)>& check, const emulator::options& options,
                   const std::string& rules) {
  for (const write_path& path : write_paths()) {
    BOOST_TEST_CONTEXT(path.name) {
      books fresh(path, options, rules);
      check(fresh);
      BOOST_TEST(fresh.server_is_clean());
    }
  }
}

std::string reading(const std::string& slicer, const std::string& slices) {
  std::string axis;
  for (const std::string& dimension : book_dimensions) {
    if (slicer.find('[' + dimension + ']') != std::string::npos) continue;
    axis.append(axis.empty() ? "" : " * ")
        .append("{TM1FilterByLevel(TM1SubsetAll([")
        .append(dimension)
        .append("]), 0)}");
  }
  return R"("skip_zeros":true,"param_set_mdx_list":[)" + slices + R"(],"data_mdx_template":"SELECT )" + axis +
         " ON 0 FROM [Books] WHERE (" + slicer + ")\"";
}

boost::test_tools::assertion_result succeeded(const report& done) {
  boost::test_tools::assertion_result result(done.succeeded());
  result.message() << to_json(done);
  return result;
}

boost::test_tools::assertion_result ended(const slice_report& slice, run_status status,
                                          std::string_view part) {
  const std::string message = slice.error ? slice.error->what() : "";
  boost::test_tools::assertion_result result(slice.status == status &&
                                             message.find(part) != std::string::npos);
  result.message() << slice.status << ": " << message;
  return result;
}

std::string any_write(const write_path& path) {
  return path.is_by_file() ? "nDone" : "tm1.UpdateCells";
}

}  // namespace tm1flow::test
