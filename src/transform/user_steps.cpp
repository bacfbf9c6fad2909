#include "transform/user_steps.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::transform {
namespace {

class typing_step final : public step {
 public:
  typing_step(step_context context, const cube_rules& target) : source_(context.source), target_(target) {}

  void open(schema columns) override {
    caster_.emplace(source_, columns);
    const std::string& dimension = target_.cube.dimensions.back()->name();
    measures_ = columns.for_dimension(dimension, "values take their type from the last dimension");
    measures_.as_names();
    columns_ = columns;
    columns.set(value_column, typed_);
    next->open(std::move(columns));
  }

  void accept(frame& rows) override {
    caster_->start_frame();
    const auto types = types_.of(*measures_.data, [this](std::string_view name) { return type_of(name); });
    const auto typed = rows.add(typed_);
    const auto measures = rows.codes(*measures_.data);
    kept_.clear();
    for (code row = 0; row < rows.size(); ++row) {
      const cell_kind type = types[measures[row]];
      value content;
      // The row of an unknown measure is dealt with later, with whatever value it has.
      if (caster_->cast(rows, row, type == cell_kind::text, content) || type == cell_kind::empty) {
        kept_.push_back(row);
      } else {
        source_.note_bad_row([&] {
          return source_.place_of(columns_, rows, row) + ", " +
                 caster_->explain(rows, row, type == cell_kind::text);
        });
      }
      typed[row] = rows.add_value(content);
    }
    rows.keep(kept_);
    next->accept(rows);
  }

 private:
  cell_kind type_of(std::string_view name) const {
    model::element_id id =
        target_.cube.dimensions.back()->find(name, text::hierarchy_of_column(measures_.name));
    if (id == model::no_element) id = target_.dimensions.back().fallback;
    if (id == model::no_element) return cell_kind::empty;
    return target_.cube.holds_text(id) ? cell_kind::text : cell_kind::number;
  }

  reading& source_;
  const cube_rules& target_;
  schema columns_;
  column measures_;
  std::optional<value_caster> caster_;
  per_name<cell_kind> types_;
  field& typed_ = source_.add_field(field::form::values);
  std::vector<code> kept_;
};

/// Keeps the rows whose values are finite.
void drop_undefined(frame& rows, const field& content, const schema& columns, reading& source,
                    std::string_view cause) {
  const auto is_finite = [&](std::size_t row) { return std::isfinite(rows.value_of(content, row).number); };
  std::vector<code> kept;
  kept.reserve(rows.size());
  for (code row = 0; row < rows.size(); ++row) {
    if (is_finite(row)) {
      kept.push_back(row);
    } else {
      source.note_bad_row([&] {
        return source.place_of(columns, rows, row) + ": " + std::string(cause) + " gives no finite number";
      });
    }
  }
  rows.keep(kept);
}

class value_step final : public step {
 public:
  explicit value_step(step_context context) : context_(context) {}

  void open(schema columns) override {
    for (column& one : columns.columns) {
      const bool holds_values = one.data->holds == field::form::values || one.data->holds == field::form::raw;
      if (!holds_values || one.is_audit) continue;
      changes_.emplace_back(one.data, &context_.source.add_field(field::form::values));
      one.data = changes_.back().second;
    }
    if (changes_.empty()) bad_data("value_function: no column holds numbers");
    columns_ = columns;
    next->open(std::move(columns));
  }

  void accept(frame& rows) override {
    const auto& function = context_.job.options().value_function;
    for (const auto& change : changes_) {
      const auto changed = rows.add(*change.second);
      bool all_finite = true;
      {
        const std::scoped_lock lock(context_.job.user_code());
        for (std::size_t row = 0; row < rows.size(); ++row) {
          value content = rows.value_of(*change.first, row);
          if (content.kind == cell_kind::number) content = value::of(function(content.number));
          all_finite = all_finite && std::isfinite(content.number);
          changed[row] = rows.add_value(content);
        }
      }
      if (!all_finite) drop_undefined(rows, *change.second, columns_, context_.source, "value_function");
    }
    next->accept(rows);
  }

 private:
  step_context context_;
  schema columns_;
  std::vector<std::pair<const field*, field*>> changes_;
};

class hook_step final : public step, row_editor {
 public:
  explicit hook_step(step_context context) : context_(context) {}

  void open(schema columns) override {
    input_content_ = &columns.at(value_column, "pre_load_function").as_values();
    columns.set(value_column, content_);
    for (transform::column& one : columns.columns) {
      if (one.is_value()) continue;
      names_.push_back(one.name);
      field& edited = context_.source.add_field(field::form::names);
      edited.may_be_unmapped = one.data->may_be_unmapped;
      editable_.push_back({&one.as_names(), &edited});
      one.data = &edited;
    }
    columns_ = columns;
    next->open(std::move(columns));
  }

  void accept(frame& rows) override {
    rows_ = &rows;
    start_editing();
    if (rows.size() > 0) {
      const std::scoped_lock lock(context_.job.user_code());
      context_.job.options().pre_load_function(*this);
    }
    end_editing();
    drop_undefined(rows, content_, columns_, context_.source, "pre_load_function");
    next->accept(rows);
  }

  std::size_t size() const override { return rows_->size(); }
  const std::vector<std::string>& columns() const override { return names_; }
  std::size_t column(std::string_view name) const override {
    const auto found = std::ranges::find(names_, columns_.at(name, "pre_load_function").name);
    if (found == names_.end()) bad_data("pre_load_function: Value has accessors of its own");
    return static_cast<std::size_t>(found - names_.begin());
  }

  std::string_view element(std::size_t row, std::size_t place) const override {
    const editable& one = editable_.at(place);
    const code name = one.room[checked(row)];
    return name < one.to->names->size() ? (*one.to->names)[name] : texts_[name - one.to->names->size()];
  }
  cell_kind kind(std::size_t row) const override { return content(row).kind; }
  double number(std::size_t row) const override { return content(row).number; }
  std::string_view text(std::size_t row) const override { return content(row).text; }

  // A new name waits in `texts_`, since adding it to its field would move the names that the hook has seen.
  void set_element(std::size_t row, std::size_t place, std::string_view name) override {
    editable& one = editable_.at(place);
    one.room[checked(row)] = static_cast<code>(one.to->names->size() + texts_.size());
    texts_.emplace_back(name);
  }
  void set_number(std::size_t row, double number) override { content(row) = value::of(number); }
  void set_text(std::size_t row, std::string_view text) override {
    content(row) = value::of(texts_.emplace_back(text));
  }
  void remove(std::size_t row) override { removed_[checked(row)] = true; }

 private:
  struct editable {
    const field* from;
    field* to;
    per_name<code> codes = {};
    std::span<code> room = {};
  };

  std::size_t checked(std::size_t row) const {
    if (row >= size()) throw std::out_of_range("pre_load_function: there is no row " + std::to_string(row));
    return row;
  }
  value& content(std::size_t row) const { return rows_->values[rows_->codes(content_)[checked(row)]]; }

  void start_editing() {
    texts_.clear();
    removed_.assign(size(), false);
    for (editable& one : editable_) {
      one.room = rows_->add(*one.to);
      one.codes.spread(*rows_, *one.from, one.room,
                       [&](std::string_view name) { return one.to->own_names.intern(name); });
    }
    const auto contents = rows_->add(content_);
    for (std::size_t row = 0; row < size(); ++row) {
      contents[row] = rows_->add_value(rows_->value_of(*input_content_, row));
    }
  }

  void end_editing() {
    for (editable& one : editable_) {
      const std::size_t known = one.to->names->size();
      for (code& name : one.room) {
        if (name >= known) name = one.to->own_names.intern(texts_[name - known]);
      }
    }
    std::vector<code> kept;
    for (code row = 0; row < removed_.size(); ++row) {
      if (!removed_[row]) kept.push_back(row);
    }
    rows_->keep(kept);
  }

  step_context context_;
  schema columns_;
  std::vector<std::string> names_;
  std::vector<editable> editable_;
  const field* input_content_ = nullptr;
  field& content_ = context_.source.add_field(field::form::values);
  frame* rows_ = nullptr;
  std::deque<std::string> texts_;
  std::vector<bool> removed_;
};

}  // namespace

void add_user_steps(pipeline& steps, step_context context, const cube_rules* target) {
  const mapping_options& options = context.job.options();
  if (!options.value_function && !options.pre_load_function) return;
  if (target != nullptr) steps.add(std::make_unique<typing_step>(context, *target));
  if (options.value_function) steps.add(std::make_unique<value_step>(context));
  if (options.pre_load_function) steps.add(std::make_unique<hook_step>(context));
}

}  // namespace tm1flow::transform
