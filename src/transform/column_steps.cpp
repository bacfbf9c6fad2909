#include <algorithm>
#include <utility>

#include "text/wording.hpp"
#include "transform/steps.hpp"

namespace tm1flow::transform {

// The steps that need no table, and keep one row as at most one.

namespace {

bool is_as_read(const schema& columns, const column& one) {
  return std::ranges::any_of(columns.sources, [&](const column& source) {
    return source.data == one.data && source.name == one.name;
  });
}

class replace_step final : public listed_step {
 public:
  using listed_step::listed_step;

  void open(schema columns) override {
    for (std::size_t i = 0; i < options.mapping.size(); ++i) {
      const std::string& name = options.mapping[i].first;
      const column* const found = columns.find(name);
      if (found == nullptr) {
        context.job.note_idle_name(label + ": there is no column " + text::quote(name) + " among " +
                                   text::quote_all(columns.names()));
        continue;
      }
      if (!columns.cube.empty() && is_as_read(columns, *found)) check_old_names(options.mapping[i]);
      field& replaced = context.source.add_field(field::form::names);
      replaced.may_be_unmapped = found->data->may_be_unmapped;
      changes_.push_back({&found->as_names(), &replaced, &context.job.replacements_of(number)[i]});
      audit(columns, name);
      columns.set(name, replaced);
    }
    next->open(std::move(columns));
  }

  void accept(frame& rows) override {
    for (change& one : changes_) {
      one.codes.spread(rows, *one.from, rows.add(*one.to), [&](std::string_view name) {
        const std::string_view replacement = (*one.pairs)(name);
        is_used_ = is_used_ || replacement.data() != name.data();
        return one.to->own_names.intern(replacement);
      });
    }
    has_rows_ = has_rows_ || rows.size() > 0;
    next->accept(rows);
  }

  void close() override {
    if (has_rows_ && !changes_.empty()) context.job.note_use(number, is_used_);
    next->close();
  }

 private:
  struct change {
    const field* from;
    field* to;
    const replacements* pairs;
    per_name<code> codes = {};
  };

  void check_old_names(const std::pair<std::string, name_pairs>& listed) const {
    const name_matcher matcher = context.job.names.matcher_for(listed.first);
    for (const auto& pair : listed.second) {
      if (!matcher.is_unknown(pair.first)) continue;
      context.job.note_idle_name(label + ": " + text::quote(listed.first) + " has no element " +
                                 text::quote(pair.first));
    }
  }

  std::vector<change> changes_;
  bool has_rows_ = false;
  bool is_used_ = false;
};

/// Filters and constant columns, which `basic_reshaping` and the redimensioning options both have.
class reshaper {
 public:
  explicit reshaper(step_context context) : context_(context) {}

  void filter(const schema& columns, const name_pairs& conditions, const std::string& option) {
    columns_ = columns;
    option_ = option;
    for (const auto& pair : conditions) {
      const column& tested = columns.at(pair.first, option);
      const name_matcher matcher = context_.job.names.matcher_for(tested.name);
      if (is_as_read(columns, tested) && matcher.is_unknown(pair.second)) {
        context_.job.warn(option + ": the dimension " + text::quote(tested.name) + " has no element " +
                          text::quote(pair.second));
      }
      filters_.push_back({tested.name, &tested.as_names(), matcher, matcher.key_of(pair.second)});
    }
  }

  void add_constants(schema& columns, const name_pairs& constants, const std::string& option) {
    for (const auto& constant : constants) {
      if (columns.find(constant.first) != nullptr) {
        context_.job.note_idle_name(option + ": there is already a column " + text::quote(constant.first) +
                                    ", which only a replace step changes");
        continue;
      }
      field& added = context_.source.add_field(field::form::names);
      added.own_names.intern(constant.second);
      constants_.push_back(&added);
      columns.add(constant.first, added, option);
    }
  }

  void apply(frame& rows) {
    for (condition& one : filters_) apply(one, rows);
    for (const field* constant : constants_) std::ranges::fill(rows.add(*constant), 0);
  }

 private:
  enum class verdict : std::uint8_t { drop, keep, unmapped };
  struct condition {
    std::string name;
    const field* tested;
    name_matcher matcher;
    std::string wanted;
    per_name<verdict> verdicts = {};
  };

  void apply(condition& one, frame& rows) {
    const auto verdicts = one.verdicts.of(*one.tested, [&](std::string_view name) {
      if (name.empty() && one.tested->may_be_unmapped) return verdict::unmapped;
      return one.matcher.key_of(name) == one.wanted ? verdict::keep : verdict::drop;
    });
    const auto codes = rows.codes(*one.tested);
    kept_.clear();
    for (code row = 0; row < codes.size(); ++row) {
      if (verdicts[codes[row]] == verdict::keep) kept_.push_back(row);
      if (verdicts[codes[row]] != verdict::unmapped) continue;
      context_.source.note_bad_row([&] {
        return context_.source.place_of(columns_, rows, row) + ": no row of a mapping table gave it the " +
               text::quote(one.name) + " that " + option_ + " tests";
      });
    }
    rows.keep(kept_);
  }

  step_context context_;
  schema columns_;
  std::string option_;
  std::vector<condition> filters_;
  std::vector<const field*> constants_;
  std::vector<code> kept_;
};

class reshaping_step final : public listed_step {
 public:
  using listed_step::listed_step;

  void open(schema columns) override {
    work_.filter(columns, options.filter_condition, label + ", filter_condition");
    for (const std::string& name : options.columns_to_drop) audit(columns, name);
    columns.drop(options.columns_to_drop, label + ", columns_to_drop");
    work_.add_constants(columns, options.new_columns_with_values, label);
    columns.rename(options.column_relabel_map, label + ", column_relabel_map");
    next->open(std::move(columns));
  }

  void accept(frame& rows) override {
    work_.apply(rows);
    next->accept(rows);
  }

 private:
  reshaper work_{context};
};

class redimensioning_step final : public step {
 public:
  explicit redimensioning_step(step_context context) : options_(context.job.options()), work_(context) {}

  void open(schema columns) override {
    work_.filter(columns, options_.source_dim_mapping, "source_dim_mapping");
    for (const auto& kept : options_.source_dim_mapping) columns.drop({kept.first}, "source_dim_mapping");
    columns.rename(options_.related_dimensions, "related_dimensions");
    work_.add_constants(columns, options_.target_dim_mapping, "target_dim_mapping");
    next->open(std::move(columns));
  }

  void accept(frame& rows) override {
    work_.apply(rows);
    next->accept(rows);
  }

 private:
  const mapping_options& options_;
  reshaper work_;
};

}  // namespace

step_ptr make_replace(step_context context, std::size_t number) {
  return std::make_unique<replace_step>(context, number);
}

step_ptr make_reshaping(step_context context, std::size_t number) {
  return std::make_unique<reshaping_step>(context, number);
}

step_ptr make_redimensioning(step_context context) {
  return std::make_unique<redimensioning_step>(context);
}

}  // namespace tm1flow::transform
