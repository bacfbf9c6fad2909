#include <algorithm>
#include <fstream>
#include <numeric>
#include <stdexcept>

#include "bench.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace tm1flow::bench {
namespace {

constexpr std::array<std::string_view, 5> dimensions{"Period", "Entity", "Product", "Account", "Measure"};

std::uint64_t cell_number(const model& cube, std::span<const std::uint32_t> positions) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) number = number * cube.sizes.at(i) + positions[i];
  return number;
}

// Between 0.01 and 1,000,000, and never zero, so that a client which skips zeros has the same work.
double value_of(const model& cube, std::uint64_t cell) {
  std::uint64_t mixed = (cell + 1) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9;
  const auto cents = static_cast<double>((mixed >> 20) % 100'000'000 + 1);
  return cube.long_values ? cents / 107 : cents / 100;
}

// Elements are named after their dimension, so columns may be in any order.
void read_element(std::string_view name, std::array<std::uint32_t, 5>& positions) {
  const std::size_t space = name.find(' ');
  const auto dimension = std::ranges::find(dimensions, name.substr(0, space)) - dimensions.begin();
  positions.at(static_cast<std::size_t>(dimension)) =
      text::parse_number<std::uint32_t>(name.substr(space + 1)).value();
}

}  // namespace

void model::load_into(emulator::server& server, bool filled) const {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::string dimension(dimensions.at(i));
    std::vector<std::string> elements(sizes.at(i));
    for (std::size_t e = 0; e < elements.size(); ++e) elements[e] = dimension + ' ' + std::to_string(e);
    server.add_dimension(dimension, elements);
  }
  server.add_cube("Bench", {dimensions.begin(), dimensions.end()});
  server.add_cube("Target", {dimensions.begin(), dimensions.end()});
  // It stays empty, but stores its cells as densely as the other.
  server.fill_cube("Target", [](auto) { return emulator::cell_value(); });
  if (!filled) return;
  server.fill_cube("Bench",
                   [this](auto positions) { return value_of(*this, cell_number(*this, positions)); });
}

void model::verify(const std::filesystem::path& directory) const {
  std::vector<bool> seen(std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies()));
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    // TM1py leaves the slicer out of its rows, so the period comes from the name `Bench_<period>.csv`.
    std::array<std::uint32_t, 5> positions{};
    const std::string stem = entry.path().stem().string();
    if (stem != "Bench") read_element(stem.substr(stem.find('_') + 1), positions);

    std::ifstream file(entry.path());
    std::string line;
    std::getline(file, line);
    while (std::getline(file, line)) {
      std::erase(line, '"');
      std::string_view rest = text::trim(line);
      for (std::size_t comma = rest.find(','); comma != std::string_view::npos; comma = rest.find(',')) {
        read_element(rest.substr(0, comma), positions);
        rest.remove_prefix(comma + 1);
      }
      const std::uint64_t cell = cell_number(*this, positions);
      if (seen.at(cell) || text::parse_number<double>(rest) != value_of(*this, cell)) {
        throw std::runtime_error("a wrong or repeated row in " + entry.path().string() + ": " + line);
      }
      seen[cell] = true;
    }
  }
  if (std::ranges::count(seen, false) > 0) throw std::runtime_error("cells are missing");
}

}  // namespace tm1flow::bench
