#include "transform/gathering_steps.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <limits>
#include <map>
#include <numeric>

#include "base/failure.hpp"
#include "text/wording.hpp"
#include "transform/row_marker.hpp"

namespace tm1flow::transform {

// The steps that need all rows before they can pass on any.

namespace {

/// Stages rows under the names of some columns. Of several spellings of a name, the first stands for all.
class gathered_rows {
 public:
  gathered_rows(step_context context, const schema& columns, const std::vector<column>& keys,
                const column& content, std::vector<model::dimension_ptr> lineage)
      : format_(std::vector<std::size_t>(keys.size(), std::numeric_limits<code>::max()), false,
                std::move(lineage)),
        staged_(format_, context.job.space(), context.job.workers()),
        marker_(format_, context.job.names, columns, {}),
        content_(content.as_values()) {
    staged_.label = context.source.label();
    batch_.ids.resize(keys.size());
    for (const column& one : keys) {
      field& output = context.source.add_field(field::form::names);
      output.may_be_unmapped = one.data->may_be_unmapped;
      keys_.emplace_back(one.as_names(), output, context.job.names.matcher_for(one.name));
      outputs.push_back({one.name, &output, one.is_audit});
    }
    rules.describe_cell = [this](std::span<const model::element_id> ids) {
      std::vector<std::string> names;
      names.reserve(ids.size());
      for (std::size_t k = 0; k < ids.size(); ++k) names.emplace_back((*keys_[k].output.names)[ids[k]]);
      return '(' + text::quote_all(names) + ')';
    };
  }

  void add(const frame& rows) {
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      key& one = keys_[k];
      batch_.ids[k].resize(rows.size());
      one.codes.spread(rows, one.input, batch_.ids[k], [&](std::string_view name) {
        const code id = one.distinct.intern(one.matcher.key_of(name));
        return id < one.output.names->size() ? id : one.output.own_names.intern(name);
      });
    }
    batch_.values.resize(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) batch_.values[row] = rows.value_of(content_, row);
    marker_.mark(rows, batch_);
    all_.resize(rows.size());
    std::iota(all_.begin(), all_.end(), 0);
    staged_.add(batch_, all_);
  }

  /// By key, those of the rows that were last added.
  const std::vector<std::vector<code>>& last_ids() const { return batch_.ids; }

  /// Once.
  stage::merged_cells merge() {
    staged_.seal();
    return {format_, sources_, rules};
  }

  stage::merge_rules rules;
  /// For the keys. Their codes are the cells' ids.
  std::vector<column> outputs;

 private:
  struct key {
    key(const field& from, field& to, name_matcher names)
        : input(from), output(to), matcher(std::move(names)) {}

    const field& input;
    field& output;
    name_matcher matcher;
    text::string_index distinct;
    per_name<code> codes;
  };

  stage::row_format format_;
  stage::staged_rows staged_;
  std::array<const stage::staged_rows*, 1> sources_{&staged_};
  row_marker marker_;
  const field& content_;
  std::deque<key> keys_;
  stage::row_batch batch_;
  std::vector<code> all_;
};

/// Builds frames row by row, and passes each on when it is full.
class frame_builder {
 public:
  frame_builder(std::vector<const field*> keys, std::vector<const field*> contents, receiver& next)
      : keys_(std::move(keys)),
        contents_(std::move(contents)),
        next_(next),
        most_rows_(frame_rows_for(contents_.size())) {}

  bool is_in_row(std::span<const code> ids) const {
    return rows_ > 0 && std::equal(ids_.end() - std::ssize(keys_), ids_.end(), ids.begin());
  }

  void start_row(std::span<const code> ids) {
    if (rows_ == most_rows_) flush();
    ids_.insert(ids_.end(), ids.begin(), ids.begin() + std::ssize(keys_));
    values_.resize(++rows_ * contents_.size());
  }

  void set(std::size_t column, value content) {
    if (content.kind == cell_kind::text) content.text = texts_.emplace_back(content.text);
    values_[(rows_ - 1) * contents_.size() + column] = content;
  }

  void flush() {
    frame_.reset(rows_);
    frame_.values.swap(values_);
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      const auto codes = frame_.add(*keys_[k]);
      for (std::size_t row = 0; row < rows_; ++row) codes[row] = ids_[row * keys_.size() + k];
    }
    for (std::size_t c = 0; c < contents_.size(); ++c) {
      const auto codes = frame_.add(*contents_[c]);
      for (std::size_t row = 0; row < rows_; ++row) {
        codes[row] = static_cast<code>(row * contents_.size() + c);
      }
    }
    next_.accept(frame_);
    rows_ = 0;
    ids_.clear();
    texts_.clear();
  }

 private:
  std::vector<const field*> keys_;
  std::vector<const field*> contents_;
  receiver& next_;
  std::size_t most_rows_;
  std::size_t rows_ = 0;
  std::vector<code> ids_;
  std::vector<value> values_;
  std::deque<std::string> texts_;
  frame frame_;
};

std::vector<const field*> fields_of(std::span<const column> columns) {
  std::vector<const field*> fields;
  for (const column& one : columns) fields.push_back(one.data);
  return fields;
}

class pivot_step final : public listed_step {
 public:
  using listed_step::listed_step;

  void open(schema columns) override {
    std::vector<column> keys;
    keys.reserve(options.index.size() + 1);
    for (const std::string& name : options.index) keys.push_back(columns.at(name, label + ", index"));
    keys.push_back(columns.at(options.columns, label + ", columns"));
    rows_.emplace(context, columns, keys, columns.at(options.values, label + ", values"),
                  std::vector<model::dimension_ptr>());
    rows_->rules.policy = stage::duplicates::refuse;
    rows_->rules.why_refused = label + " has room for one; list the column that tells them apart in index";
    output_.cube = columns.cube;
  }

  void accept(frame& rows) override {
    rows_->add(rows);
    for (const code header : rows_->last_ids().back()) places_.try_emplace(header);
  }

  void close() override {
    context.source.check();
    const std::size_t index_size = options.index.size();
    output_.sources.assign(rows_->outputs.begin(), rows_->outputs.end() - 1);
    output_.columns = output_.sources;
    const string_table& headers = *rows_->outputs.back().data->names;
    constexpr std::size_t most_columns = 16'384;
    if (places_.size() > most_columns) bad_data(label + ": it would make more than 16,384 columns");
    for (auto& place : places_) {
      place.second = output_.columns.size() - index_size;
      output_.columns.push_back(
          {std::string(headers[place.first]), &context.source.add_field(field::form::values)});
    }
    output_.rename({}, label);  // Refuses a header that is there twice.
    next->open(output_);

    frame_builder wide(fields_of(output_.sources), fields_of(std::span(output_.columns).subspan(index_size)),
                       *next);
    for (stage::merged_cells cells = rows_->merge(); cells.next();) {
      if (!wide.is_in_row(cells.ids())) wide.start_row(cells.ids());
      wide.set(places_.at(cells.ids().back()), cells.content());
    }
    wide.flush();
    next->close();
  }

 private:
  std::optional<gathered_rows> rows_;
  /// For each name that a row has had in `columns`, its place among the new ones.
  std::map<code, std::size_t> places_;
  schema output_;
};

class summing_step final : public step {
 public:
  summing_step(step_context context, tally& merged) : context_(context), merged_(merged) {}

  void open(schema columns) override {
    const column content = columns.at(value_column, "sum_numeric_duplicates");
    std::vector<column> keys = columns.columns;
    std::erase_if(keys, [](const column& one) { return one.is_value(); });
    rows_.emplace(context_, columns, keys, content, context_.job.lineage);
    const bool sums = *context_.job.options().sum_numeric_duplicates;
    rows_->rules.policy = sums ? stage::duplicates::sum : stage::duplicates::refuse;

    schema output{rows_->outputs, rows_->outputs};
    output.columns.push_back({content.name, &content_});
    next->open(std::move(output));
  }

  void accept(frame& rows) override { rows_->add(rows); }

  void close() override {
    context_.source.check();
    frame_builder summed(fields_of(rows_->outputs), {&content_}, *next);
    stage::merged_cells cells = rows_->merge();
    while (cells.next()) {
      summed.start_row(cells.ids());
      summed.set(0, cells.content());
    }
    summed.flush();
    merged_ = cells.figures().front().merged;
    next->close();
  }

 private:
  step_context context_;
  tally& merged_;
  field& content_ = context_.source.add_field(field::form::values);
  std::optional<gathered_rows> rows_;
};

}  // namespace

step_ptr make_pivot(step_context context, std::size_t number) {
  return std::make_unique<pivot_step>(context, number);
}

step_ptr make_summing(step_context context, tally& merged) {
  return std::make_unique<summing_step>(context, merged);
}

}  // namespace tm1flow::transform
