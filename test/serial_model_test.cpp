#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <utility>

#include <boost/json/serialize.hpp>

#include "support/books.hpp"
#include "text/numbers.hpp"

namespace tm1flow::test {

// Random jobs against a model that reads everything, then clears everything, then writes everything.

namespace json = boost::json;

BOOST_AUTO_TEST_SUITE(serial_model_test)

namespace {

const lines versions{"Actual", "Plan"};
const lines months{"Jan", "Feb", "Mar", "Apr", "May", "Jun"};
const lines regions{"R10", "R20", "R30", "New York"};
const std::map<std::string, lines> parents{{"Coast", {"R10", "R20"}}, {"Inland", {"R20", "R30"}}};

using coordinates = std::array<std::string, 3>;
using cube = std::map<coordinates, double>;
using rows = std::vector<std::pair<coordinates, double>>;

std::string text_of(const auto& cells) {
  std::string text;
  for (const auto& one : cells) {
    text += one.first[0] + ',' + one.first[1] + ',' + one.first[2] + ",Amount," +
            text::number_text(one.second) + '\n';
  }
  return text;
}

cube read_cube(books& b, const std::string& name) {
  cube cells;
  for (const lines& row : parse_csv(b.cells(name))) {
    cells[{row[0], row[1], row[2]}] = std::strtod(row[4].c_str(), nullptr);
  }
  return cells;
}

class random_job {
 public:
  explicit random_job(unsigned seed) : random_(seed) {
    is_import_ = chance(3);
    is_in_cube_ = !is_import_ && chance(2);
    by_month_ = !chance(4);
    by_parent_ = !by_month_ || chance(2);
    clear_ = static_cast<clear_kind>(random_() % 3);
    increments_ = chance(4);
    const auto shape = random_() % 3;
    for (std::size_t m = 0; m < months.size(); ++m) {
      // Unchanged, the first of its quarter, or one later.
      month_map_[months[m]] = months[shape == 0 ? m : shape == 1 ? m / 3 * 3 : (m + 1) % months.size()];
    }
    uses_table_ = chance(2);
    to_version_ = chance(2) ? "Plan" : "Actual";
    merges_regions_ = chance(3);
    source = random_cube();
    target = is_in_cube_ ? source : random_cube();
    for (const std::string& month : by_month_ ? months : lines{""}) {
      for (const std::string& parent : by_parent_ ? lines{"Coast", "Inland"} : lines{""}) {
        add_slice(month, parent);
      }
    }
  }

  std::string target_name() const { return is_in_cube_ ? "Books" : "Other"; }

  cube expected() const {
    cube sums;
    std::set<coordinates> seen;
    for (const slice& one : slices_) {
      for (const auto& row : one.cells) {
        if (!is_import_ && !seen.insert(row.first).second) continue;
        sums[{to_version_, month_map_.at(row.first[1]), merges_regions_ ? "R30" : row.first[2]}] +=
            row.second * 1.1;
      }
    }
    cube result = target;
    for (const slice& one : slices_) {
      std::erase_if(result, [&](const auto& cell) {
        return clear_ != clear_kind::none && cell.first[0] == to_version_ &&
               (clear_ == clear_kind::job_wide || one.holds(cell.first));
      });
    }
    for (const auto& sum : sums) result[sum.first] = sum.second + (increments_ ? result[sum.first] : 0);
    return result;
  }

  any_job for_server(const books& b, std::size_t workers, bool spills) const {
    json::object keys{{"target_cube_name", target_name()},
                      {"max_workers", workers},
                      {"increment", increments_},
                      {"staging_memory_budget", spills ? 0 : 1 << 20},
                      {"value_function", {{"multiply", "1.1"}}},
                      {"mapping_steps", steps()}};
    json::array sets;
    json::array clears{"{[Version].[" + to_version_ + "]}"};
    if (clear_ == clear_kind::job_wide) keys["target_clear_set_mdx_list"] = clears;
    if (by_month_) {
      sets.emplace_back("{[Month].[Q1].Children, [Month].[Q2].Children}"),
          clears.emplace_back("{[Month].[$Month]}");
    }
    if (by_parent_) {
      sets.emplace_back("{[Region].[Coast], [Region].[Inland]}"), clears.emplace_back("{[Region].[$Region]}");
    }
    if (clear_ == clear_kind::per_slice) keys["clear_param_templates"] = clears;
    keys["param_set_mdx_list"] = sets;
    if (is_import_) {
      keys["sum_numeric_duplicates"] = true;
      for (const slice& one : slices_) {
        b.file("Books" + (by_month_ ? '_' + one.month : "") + (by_parent_ ? '_' + one.parent : "") + ".csv",
               text_of(one.cells));
      }
    } else {
      keys["skip_zeros"] = keys["skip_consolidated_cells"] = true;
      keys["data_mdx_template"] =
          std::string("SELECT ") + (by_month_ ? "{[Month].[$Month]}" : "[Month].[Jan]:[Month].[Jun]") +
          " ON 1, " +
          (by_parent_ ? "[Region].[$Region].Children" : "{TM1SubsetAll([Region]), [Region].[R20]}") +
          " ON 0 FROM [Books] WHERE ([Version].[Actual], [Measure].[Amount])";
    }
    const std::string spelt = json::serialize(keys);
    return b.job(is_import_ ? "import" : "copy", spelt.substr(1, spelt.size() - 2));
  }

  cube source;
  cube target;

 private:
  enum class clear_kind : std::uint8_t { none, per_slice, job_wide };
  struct slice {
    bool holds(const coordinates& cell) const {
      return (month.empty() || cell[1] == month) &&
             (parent.empty() || std::ranges::count(parents.at(parent), cell[2]) > 0);
    }

    std::string month;
    std::string parent;
    rows cells = {};
  };

  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  // Their sum depends on their order.
  double random_number() { return static_cast<double>(random_() % 1'000'000 + 1) / 7; }

  cube random_cube() {
    cube cells;
    for (const std::string& version : versions) {
      for (const std::string& month : months) {
        for (const std::string& region : regions) {
          if (!chance(3)) cells[{version, month, region}] = random_number();
        }
      }
    }
    return cells;
  }

  void add_slice(const std::string& month, const std::string& parent) {
    slice& added = slices_.emplace_back(slice{month, parent});
    for (const std::string& one_month : months) {
      for (const std::string& region : regions) {
        const auto cell = source.find({"Actual", one_month, region});
        if (cell != source.end() && added.holds(cell->first)) added.cells.emplace_back(*cell);
      }
    }
    // Enough duplicates for several sorted runs.
    for (std::size_t distinct = added.cells.size(); is_import_ && distinct > 0 && added.cells.size() < 100;) {
      const coordinates again = added.cells[random_() % distinct].first;
      added.cells.emplace_back(again, random_number());
    }
  }

  json::array steps() const {
    json::object replaced{{"Version", json::object{{"Actual", to_version_}}}};
    if (merges_regions_) {
      replaced["Region"] = json::object{{"North", "R30"}, {"R20", "R30"}, {"NewYork", "R30"}};
    }
    json::array table;
    json::object pairs;
    for (const auto& pair : month_map_) {
      table.push_back(json::object{{"Month", pair.first}, {"To", pair.second}});
      pairs[pair.first] = pair.second;
    }
    if (!uses_table_) replaced["Month"] = pairs;
    json::array list;
    list.push_back(json::object{{"method", "replace"}, {"mapping", replaced}});
    if (!uses_table_) return list;
    list.push_back(json::object{{"method", "map_and_replace"},
                                {"mapping_df", table},
                                {"mapping_dimensions", json::object{{"Month", "To"}}},
                                {"include_mapped_in_join", true}});
    return list;
  }

  std::mt19937 random_;
  bool is_import_;
  bool is_in_cube_;
  bool by_month_;
  bool by_parent_;
  clear_kind clear_;
  bool increments_;
  bool uses_table_;
  bool merges_regions_;
  std::string to_version_;
  std::map<std::string, std::string> month_map_;
  std::vector<slice> slices_;
};

void reset(books& b, const std::string& name, const cube& wanted) {
  cube all = read_cube(b, name);
  for (auto& cell : all) cell.second = 0;
  for (const auto& cell : wanted) all[cell.first] = cell.second;
  b.put(text_of(all), name);
}

}  // namespace

BOOST_AUTO_TEST_CASE(random_jobs_give_the_models_cube_for_any_workers_with_and_without_spilling) {
  constexpr unsigned jobs_for_each_path = 15;
  unsigned seed = 0;
  on_every_path([&](books& b) {
    for (unsigned i = 0; i < jobs_for_each_path; ++i) {
      const random_job job(++seed);
      std::filesystem::remove_all(b.folder / "in");
      reset(b, "Books", job.source);
      for (const std::size_t workers : {1U, 3U, 16U}) {
        for (const bool spills : {false, true}) {
          BOOST_TEST_INFO_SCOPE("seed " << seed << ", " << workers << " workers, spilling " << spills);
          reset(b, job.target_name(), job.target);
          BOOST_TEST(succeeded(b.run(job.for_server(b, workers, spills))));
          BOOST_TEST(text_of(read_cube(b, job.target_name())) == text_of(job.expected()));
        }
      }
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tm1flow::test
