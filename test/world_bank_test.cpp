// GDP by country and year: World Bank data, as packaged by datasets/gdp (ODC-PDDL-1.0).

#include <bit>
#include <map>
#include <set>

#include "support/model.hpp"

namespace tm1flow::test {

BOOST_AUTO_TEST_SUITE(world_bank_test)

namespace {

const std::string source = "cases/world-bank/gdp.csv";
const lines dimensions{"Country Name", "Country Code", "Year"};

/// Coordinates to the bits of the value.
using table = std::map<lines, std::uint64_t>;

void add_rows(table& cells, const std::filesystem::path& file) {
  const auto rows = parse_csv(read_file(file));
  BOOST_REQUIRE(rows.front() == (lines{"Country Name", "Country Code", "Year", "Value"}));
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    const auto bits = std::bit_cast<std::uint64_t>(std::strtod(row->at(3).c_str(), nullptr));
    BOOST_REQUIRE(cells.try_emplace({row->begin(), row->begin() + 3}, bits).second);
  }
}

void add_empty_cube(harness& h, const table& cells) {
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    std::set<std::string> names;
    for (const auto& entry : cells) names.insert(entry.first[i]);
    add_dimension(h, {{dimensions[i], {names.begin(), names.end()}}});
  }
  add_cube(h, "GDP", dimensions);
}

void load(harness& h, const table& cells) {
  add_empty_cube(h, cells);
  std::vector<cell> updates;
  for (const auto& entry : cells) updates.emplace_back(entry.first, std::bit_cast<double>(entry.second));
  write_cells(h, "GDP", dimensions, updates);
}

table export_by_year(harness& h) {
  std::filesystem::remove_all(h.output());
  export_job job = h.monthly_export();
  job.param_set_mdx_list = {"{[Year].Members}"};
  job.data_mdx_template =
      "SELECT [Country Name].Members * [Country Code].Members ON 0 FROM [GDP] WHERE ([Year].[$Year])";
  job.skip_zeros = true;
  job.max_workers = 8;
  table cells;
  for (const slice_report& slice : h.run(job).slices) {
    if (slice.error) BOOST_FAIL(slice.error->what());
    add_rows(cells, slice.file);
  }
  return cells;
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_name_and_double_comes_back_also_while_sessions_keep_expiring,
                     *needs_outside_data(source)) {
  table expected;
  add_rows(expected, outside_data(source));
  BOOST_TEST(expected.size() == 13'979U);

  // Without `honour_wait` every query is polled for, so an expiry also takes running work with it.
  for (const bool honour_wait : {true, false}) {
    emulator::options options;
    options.honour_wait = honour_wait;
    harness h(options);
    load(h, expected);
    BOOST_TEST((export_by_year(h) == expected));
    BOOST_TEST(h.server.count().logins == 1U);

    std::size_t requests = 0;
    std::size_t expiries = 0;
    h.server.on_request([&](const emulator::request&) {
      if (++requests % 40 == 0) {
        h.server.expire_sessions();
        ++expiries;
      }
      return fault();
    });
    BOOST_TEST((export_by_year(h) == expected));
    h.server.on_request({});
    BOOST_TEST_MESSAGE(expiries << " expiries, " << h.server.count().logins << " logins");
    BOOST_TEST(expiries >= 3U);
    BOOST_TEST(h.server.count().logins <= 1 + expiries);
    BOOST_TEST(h.server_is_clean());
  }
}

BOOST_AUTO_TEST_CASE(the_file_is_imported_exactly_by_file_and_by_rest, *needs_outside_data(source)) {
  table expected;
  add_rows(expected, outside_data(source));
  for (const bool use_blob : {true, false}) {
    harness h(emulator::options(), false);
    add_empty_cube(h, expected);
    import_job job;
    job.target_cube_name = "GDP";
    job.source_csv_file_path = outside_data(source);
    job.use_blob = use_blob;
    BOOST_TEST(h.run(job).cells_written() == expected.size());
    BOOST_TEST((export_by_year(h) == expected));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
