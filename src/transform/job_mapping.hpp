#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "stage/spool.hpp"
#include "transform/table.hpp"

namespace tm1flow::transform {

/// A `replace` step's pairs for one column.
class replacements {
 public:
  /// Throws `errc::invalid_argument` if two names of one element have different replacements.
  replacements(const name_pairs& pairs, name_matcher matcher);

  /// The very same view if it is not listed.
  std::string_view operator()(std::string_view name) const;

 private:
  name_matcher matcher_;
  std::unordered_map<std::string, std::string_view> by_key_;
};

/// Where a source column ends up, as long as each of its names alone decides what becomes of it.
struct column_route {
  std::string operator()(std::string_view name) const;
  /// Whether a step has it among its old names.
  bool lists(std::string_view name) const;

  std::string column;
  std::vector<const replacements*> changes = {};
};

/// A job's mapping with its tables: what all its slices share. After `prepare`, any thread may use it.
class job_mapping {
 public:
  /// Both must outlive it.
  job_mapping(const mapping_options& options, stage::spool_space& space, std::size_t workers)
      : options_(options), space_(space), workers_(workers), steps_(options.mapping_steps.size()) {}

  void set_table(std::size_t step, std::shared_ptr<const table> source) {
    steps_[step].source = std::move(source);
  }
  /// The columns that the steps and their tables name.
  std::vector<std::string> named_columns() const;
  /// After the tables and `names` are there. Throws `errc::invalid_argument`.
  void prepare();

  const mapping_options& options() const { return options_; }
  stage::spool_space& space() const { return space_; }
  /// How many slices may be staged at once.
  std::size_t workers() const { return workers_; }
  const table& table_of(std::size_t step) const { return *steps_[step].source; }
  /// In the order of the step's `mapping`.
  const std::deque<replacements>& replacements_of(std::size_t step) const { return steps_[step].replaced; }
  /// Built by the first slice that asks.
  const table_index& index_of(std::size_t step, const std::vector<matched_column>& keys,
                              const std::vector<matched_column>& outputs);
  std::optional<column_route> route_of(std::string column) const;

  /// For a name that has no effect, and is likely misspelt. It fails the slice if `guards_source`.
  void note_idle_name(const std::string& message);
  void warn(std::string message);
  /// Whether a `replace` step changed any row of a slice. A step that never does gets a warning.
  void note_use(std::size_t step, bool is_used);
  std::vector<std::string> warnings() const;
  /// Held while the user's own functions run.
  std::mutex& user_code() { return user_code_; }

  name_catalog names;
  /// Source dimensions in which the mapping can send a consolidation and its descendant to one cell.
  std::vector<model::dimension_ptr> lineage;
  /// The job writes the cube that it reads, so a row that a step misses overwrites its own source.
  bool guards_source = false;

 private:
  struct prepared_step {
    std::shared_ptr<const table> source;
    std::vector<code> rows;
    std::deque<replacements> replaced;
    std::map<std::vector<const table::column*>, table_index> indexes;
    std::optional<bool> is_used;
  };

  void prepare_step(const mapping_step& step, prepared_step& prepared) const;
  bool follow(std::size_t number, column_route& route) const;

  const mapping_options& options_;
  stage::spool_space& space_;
  std::size_t workers_;
  std::deque<prepared_step> steps_;
  mutable std::mutex mutex_;
  std::set<std::string> warnings_;
  std::mutex user_code_;
};

}  // namespace tm1flow::transform
