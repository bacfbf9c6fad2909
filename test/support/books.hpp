#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "support/model.hpp"

namespace tm1flow::test {

/// One way for cells to get into a cube, and out of it.
struct write_path {
  std::string name;
  emulator::product_version version = emulator::product_version::v11;
  std::optional<bool> use_blob = {};
  bool is_admin = true;

  bool is_by_file() const { return is_admin && use_blob.value_or(true); }
};

const std::vector<write_path>& write_paths();

/// A server with the empty cubes `Books` and `Other`, both of:
///
///   Version  Actual, Plan, Forecast
///   Month    Jan to Jun, under Q1 and Q2, under H1
///   Region   R10 (alias Label: North), R20, R30 and New York; Coast = R10 + R20, Inland = R20 + R30
///   Measure  Amount, Price and the string Note
///
/// Its cells are written as lines such as `Plan,Jan,R10,Amount,5`.
class books : public harness {
 public:
  explicit books(write_path way = {"default"}, emulator::options options = emulator::options(),
                 const std::string& rules = {});

  /// `keys` are the members of a JSON object. An import of `in/` into `Books` needs none.
  any_job job(const std::string& kind, const std::string& keys = {}) const;
  report import(const std::string& keys = {}) { return run(job("import", keys)); }
  report copy(const std::string& keys) { return run(job("copy", keys)); }
  /// Writes `in/NAME`, with the cube's header.
  void file(const std::string& name, const std::string& rows) const;

  void put(const std::string& cells, const std::string& cube = "Books");
  /// The stored leaves, in the order of their elements.
  std::string cells(const std::string& cube = "Books", const std::string& sandbox = {});
  /// Models are built with admin rights, whatever the path.
  void as_admin(const std::function<void()>& change);

  write_path path;
};

/// Runs `check` on a new `books` for each path, and then sees that the server is clean.
void on_every_path(const std::function<void(books&)>& check,
                   const emulator::options& options = emulator::options(), const std::string& rules = {});

/// Keys for a copy that reads all leaves of `Books` where `slicer` holds, by the sets of `slices`.
std::string reading(const std::string& slicer, const std::string& slices = {});

boost::test_tools::assertion_result succeeded(const report& done);
/// Whether the slice has this status, and an error that mentions `part`.
boost::test_tools::assertion_result ended(const slice_report& slice, run_status status,
                                          std::string_view part);

inline const lines book_dimensions{"Version", "Month", "Region", "Measure"};
inline const std::string book_header = "Version,Month,Region,Measure,Value\n";
/// Text that only a request to change cells holds, on each path.
std::string any_write(const write_path& path);

}  // namespace tm1flow::test
