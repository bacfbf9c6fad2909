#include "emulator/model/sample.hpp"

#include <array>
#include <random>
#include <utility>

#include "emulator/model/fill.hpp"

namespace tm1flow::emulator::model {
namespace {

struct place {
  const char* parent;
  const char* code;
  const char* name;
};

constexpr place places[] = {{nullptr, "All Regions", "World"},
                            {"All Regions", "US", "United States"},
                            {"US", "US-NE", "Northeast"},
                            {"US", "US-SE", "Southeast"},
                            {"US", "US-MW", "Midwest"},
                            {"US", "US-W", "West"},
                            {"All Regions", "EU", "Europe"},
                            {"EU", "DE", "Germany"},
                            {"EU", "FR", "France"},
                            {"EU", "ES", "Spain"},
                            {"EU", "AT", "Österreich"},
                            {"All Regions", "AP", "Asia Pacific"},
                            {"AP", "JP", "Japan"},
                            {"AP", "AU", "Australia"},
                            {"AP", "IN", "India"},
                            {"AP", "KR", "Korea, Republic of"}};

void add(outline& target, const char* parent, const std::string& name) {
  target.elements.push_back({name});
  if (parent != nullptr) target.edges.push_back({parent, name});
}

outline periods() {
  outline result{"Period"};
  for (const char* year : {"2024", "2025"}) {
    add(result, nullptr, year);
    for (int month = 1; month <= 12; ++month) {
      add(result, year, std::string(year) + (month < 10 ? "-0" : "-") + std::to_string(month));
    }
  }
  return result;
}

outline regions() {
  outline result{"Region"};
  for (const place& p : places) add(result, p.parent, p.code);
  return result;
}

outline products() {
  outline result{"Product", {{"All Products"}}};
  for (const char* line : {"Road Bike ", "City Bike ", "Cargo Bike ", "Helmet ", "Lock "}) {
    for (int model = 100; model <= 900; model += 100) {
      add(result, "All Products", line + std::to_string(model));
    }
  }
  return result;
}

void name_regions(catalog& objects) {
  objects.change_dimension("Region",
                           [](dimension& d) { d.attributes.push_back({"Name", attribute_type::alias}); });
  const std::string cube_name = attribute_cube_name("Region");
  const hierarchy& codes = objects.dimension_at("Region").default_hierarchy();
  const slot column = objects.dimension_at(cube_name).default_hierarchy().at("Name").slot;
  cell_changes names(2);
  for (const place& p : places) {
    const std::string alias = p.name;
    names.add(std::array{codes.at(p.code).slot, column}, {0, &alias});
  }
  objects.change_cube(cube_name, [&](cube& c) { c.cells.apply(names); });
}

/// Called for the measures of a sale in order: units, revenue, cost, comment.
class sales_figures {
 public:
  cell_value operator()(std::span<const std::uint32_t> at) {
    constexpr std::uint32_t forecast = 2;
    if (at[0] == forecast) return {};
    const std::uint64_t price_in_cents = 1999 + std::uint64_t{at[3]} * 1250;
    switch (at[4]) {
      case 0:
        units_ = 1 + random_() % 400;
        return static_cast<double>(units_);
      case 1:
        return static_cast<double>(units_ * price_in_cents) / 100;
      case 2: {
        const std::uint64_t cents = units_ * price_in_cents * (55 + random_() % 20) / 100;
        return static_cast<double>(cents) / 100;
      }
      default:
        if (random_() % 100 != 0) return {};
        return units_ > 200 ? "Promotion, \"two for one\"" : "Supply delayed";
    }
  }

 private:
  // The standard fixes this engine's output, so the figures are the same everywhere.
  std::minstd_rand random_;
  std::uint64_t units_ = 0;
};

}  // namespace

void add_sample_model(catalog& objects) {
  objects.add_dimension(outline{"Version", {{"Actual"}, {"Plan"}, {"Forecast"}}});
  objects.add_dimension(periods());
  objects.add_dimension(regions());
  objects.add_dimension(products());
  objects.add_dimension(
      outline{"Measure", {{"Units"}, {"Revenue"}, {"Cost"}, {"Comment", element_type::string}}});
  objects.add_cube("Sales", {"Version", "Period", "Region", "Product", "Measure"});
  objects.add_cube("Sales Archive", {"Version", "Period", "Region", "Product", "Measure"});
  name_regions(objects);
  fill_cube(objects, "Sales", sales_figures());
}

}  // namespace tm1flow::emulator::model
