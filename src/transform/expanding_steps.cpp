#include <algorithm>
#include <set>
#include <utility>

#include "base/failure.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"
#include "transform/steps.hpp"

namespace tm1flow::transform {

// The steps that turn one row into several.

namespace {

/// Repeats each row `copies` times in place, so that the order of rows never depends on where frames end.
class expanding_step : public listed_step {
 public:
  using listed_step::listed_step;

  void accept(frame& rows) final {
    const std::size_t values = rows.values.size();
    const std::size_t total = rows.size() * copies;
    expanded_.values.swap(rows.values);
    for (std::size_t done = 0; done < total; done += originals_.size()) {
      originals_.resize(std::min(frame_rows, total - done));
      turns_.resize(originals_.size());
      for (std::size_t i = 0; i < originals_.size(); ++i) {
        originals_[i] = static_cast<code>((done + i) / copies);
        turns_[i] = static_cast<code>((done + i) % copies);
      }
      expanded_.take(rows, originals_);
      fill(expanded_, turns_);
      next->accept(expanded_);
      expanded_.values.resize(values);
    }
    expanded_.values.swap(rows.values);
  }

 protected:
  /// `turns` says which copy each row is.
  virtual void fill(frame& rows, std::span<const code> turns) = 0;

  std::size_t copies = 0;

 private:
  frame expanded_;
  std::vector<code> originals_;
  std::vector<code> turns_;
};

class cartesian_step final : public expanding_step {
 public:
  using expanding_step::expanding_step;

  void open(schema columns) override {
    std::vector<matched_column> joined;
    joined.reserve(options.joined_columns.size());
    for (const std::string& name : options.joined_columns) {
      joined.push_back({&context.job.table_of(number).at(name), context.job.names.matcher_for(name)});
    }
    const auto& combinations = context.job.index_of(number, joined, {}).matches();
    copies = combinations.size();
    for (std::size_t i = 0; i < joined.size(); ++i) {
      field& added = context.source.add_field(field::form::names);
      std::vector<code>& codes = outputs_.emplace_back(&added, std::vector<code>()).second;
      for (const auto& one : combinations) {
        codes.push_back(added.own_names.intern((*joined[i].source)[one.row]));
      }
      columns.add(options.joined_columns[i], added, label + ", joined_columns");
    }
    next->open(std::move(columns));
  }

 private:
  void fill(frame& rows, std::span<const code> turns) override {
    for (const auto& output : outputs_) {
      std::ranges::transform(turns, rows.add(*output.first).begin(),
                             [&](code turn) { return output.second[turn]; });
    }
  }

  std::vector<std::pair<const field*, std::vector<code>>> outputs_;
};

class unpivot_step final : public expanding_step {
 public:
  using expanding_step::expanding_step;

  void open(schema columns) override {
    std::set<const column*> ids;
    for (const std::string& name : options.id_vars) ids.insert(&columns.at(name, label + ", id_vars"));
    std::vector<std::string> melted;
    for (const column& one : columns.columns) {
      if (one.is_audit || ids.contains(&one)) continue;
      melted.push_back(one.name);
      headers_.own_names.intern(one.name);
      inputs_.push_back(&one.as_values());
    }
    if (melted.empty()) bad_data(label + ": id_vars lists every column, so none is left to turn into rows");
    copies = melted.size();
    columns.drop(melted, label);
    columns.add(options.var_name, headers_, label + ", var_name");
    columns.add(options.value_name, content_, label + ", value_name");
    columns.sources.push_back({options.var_name, &headers_});
    columns.value_headers = &headers_;
    next->open(std::move(columns));
  }

 private:
  void fill(frame& rows, std::span<const code> turns) override {
    std::ranges::copy(turns, rows.add(headers_).begin());
    const auto content = rows.add(content_);
    for (std::size_t row = 0; row < turns.size(); ++row) {
      const field& input = *inputs_[turns[row]];
      if (content_.holds == field::form::names) {
        content[row] = content_.own_names.intern(as_name(rows.value_of(input, row)));
      } else {
        content[row] = input.holds == field::form::names ? rows.add_value(rows.value_of(input, row))
                                                         : rows.codes(input)[row];
      }
    }
  }

  static std::string as_name(const value& content) {
    return content.kind == cell_kind::number ? text::number_text(content.number) : std::string(content.text);
  }

  std::vector<const field*> inputs_;
  field& headers_ = context.source.add_field(field::form::names);
  field& content_ = context.source.add_field(field::form::raw);
};

}  // namespace

step_ptr make_cartesian(step_context context, std::size_t number) {
  return std::make_unique<cartesian_step>(context, number);
}

step_ptr make_unpivot(step_context context, std::size_t number) {
  return std::make_unique<unpivot_step>(context, number);
}

}  // namespace tm1flow::transform
