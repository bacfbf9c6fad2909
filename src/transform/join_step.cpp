#include <algorithm>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"
#include "transform/steps.hpp"

namespace tm1flow::transform {
namespace {

class join_step final : public listed_step {
 public:
  using listed_step::listed_step;

  void open(schema columns) override {
    input_ = columns;
    const table& source = context.job.table_of(number);
    name_pairs relabelled;
    for (const auto& pair : options.mapping_dimensions) {
      const std::string name = columns.at(pair.first, label + ", mapping_dimensions").name;
      audit(columns, name);
      columns.set(name, add_output(source.at(pair.second), name));
      if (options.relabel_dimensions) relabelled.emplace_back(name, source.at(pair.second).name);
    }
    columns.rename(relabelled, label + ", relabel_dimensions");
    for (const std::string& name : options.joined_columns) {
      columns.add(name, add_output(source.at(name), name), label + ", joined_columns");
    }
    for (const std::string& name : options.dropped_columns) audit(columns, name);
    columns.drop(options.dropped_columns, label + ", dropped_columns");
    find_keys(source);
    index_ = &context.job.index_of(number, table_keys_, table_outputs_);
    next->open(std::move(columns));
  }

  void accept(frame& rows) override {
    look_up(rows);
    kept_.clear();
    for (output& one : outputs_) one.room = rows.add(*one.target);
    for (code row = 0; row < rows.size(); ++row) {
      // Neighbours often have the same key.
      if (row == 0 || matches_[row] != matches_[row - 1]) seen_ = meet(matches_[row]);
      if (seen_.is_usable) {
        kept_.push_back(row);
      } else {
        context.source.note_bad_row([&] { return explain(rows, row); });
      }
      for (output& one : outputs_) one.room[row] = one.codes[seen_.position];
    }
    rows.keep(kept_);
    next->accept(rows);
  }

 private:
  struct key {
    const field* names;
    per_name<code> codes = {};
  };
  struct output {
    field* target;
    /// By `met::position`.
    std::vector<code> codes = {};
    std::span<code> room = {};
  };
  /// A match that this slice has used. Only those go into its fields, since a table may be far larger.
  struct met {
    code position = 0;
    bool is_usable = false;
  };

  field& add_output(const table::column& from, const std::string& name) {
    field& target = context.source.add_field(field::form::names);
    target.may_be_unmapped = context.lets_unmapped_pass;
    outputs_.push_back({&target});
    table_outputs_.push_back({&from, context.job.names.matcher_for(name)});
    return target;
  }

  void find_keys(const table& source) {
    for (const table::column& shared : source.columns()) {
      const column* const data = input_.find(shared.name);
      const bool is_mapped = std::ranges::any_of(options.mapping_dimensions, [&](const auto& pair) {
        return text::same_name(pair.first, shared.name);
      });
      if (data == nullptr || data->is_value() || data->is_audit ||
          (is_mapped && !options.include_mapped_in_join)) {
        continue;
      }
      keys_.push_back({&data->as_names()});
      table_keys_.push_back({&shared, context.job.names.matcher_for(data->name)});
    }
    if (!keys_.empty()) return;
    const bool could_include = !options.mapping_dimensions.empty() && !options.include_mapped_in_join;
    bad_data(label + ": the table has no column to join on among " + text::quote_all(input_.names()) +
             (could_include ? ". For a table of old and new names, write include_mapped_in_join: true" : ""));
  }

  void look_up(const frame& rows) {
    matches_.resize(rows.size());
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      const auto names = keys_[k].codes.of(*keys_[k].names, [&](std::string_view name) {
        const bool is_unmapped = name.empty() && keys_[k].names->may_be_unmapped;
        return is_unmapped ? table_index::none : index_->find_name(k, table_keys_[k].matcher.key_of(name));
      });
      const auto codes = rows.codes(*keys_[k].names);
      for (std::size_t row = 0; row < codes.size(); ++row) {
        matches_[row] = k == 0 ? names[codes[row]] : index_->narrow(k, matches_[row], names[codes[row]]);
      }
    }
  }

  met meet(code match) {
    const auto entry = met_.try_emplace(match, met{static_cast<code>(met_.size())});
    met& found = entry.first->second;
    if (!entry.second) return found;
    const bool is_matched = match != table_index::none;
    bool is_whole = is_matched;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      std::string_view name = is_matched ? (*table_outputs_[i].source)[index_->matches()[match].row] : "";
      if (text::trim(name).empty()) name = {};
      is_whole = is_whole && !name.empty();
      outputs_[i].codes.push_back(outputs_[i].target->own_names.intern(name));
    }
    const bool is_ambiguous = is_matched && index_->matches()[match].rival != table_index::none;
    found.is_usable = !is_ambiguous && (is_whole || context.lets_unmapped_pass);
    return found;
  }

  std::string outputs_of(code table_row) const {
    std::vector<std::string> names;
    names.reserve(table_outputs_.size());
    for (const matched_column& one : table_outputs_) names.emplace_back((*one.source)[table_row]);
    return text::quote_all(names);
  }

  std::string explain(const frame& rows, code row) const {
    std::string wanted;
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      wanted += (k == 0 ? "" : ", ") + table_keys_[k].source->name + ' ' +
                text::quote(rows.value_of(*keys_[k].names, row).text);
    }
    const std::string start = context.source.place_of(input_, rows, row) + ": the table of " + label;
    if (matches_[row] == table_index::none) return start + " has no row for " + wanted;
    const table_index::match& found = index_->matches()[matches_[row]];
    if (found.rival == table_index::none) return start + " leaves a field empty for " + wanted;
    return start + " is ambiguous for " + wanted + ": it gives both " + outputs_of(found.row) + " and " +
           outputs_of(found.rival);
  }

  schema input_;
  std::vector<key> keys_;
  std::vector<output> outputs_;
  std::vector<matched_column> table_keys_;
  std::vector<matched_column> table_outputs_;
  const table_index* index_ = nullptr;
  boost::unordered_flat_map<code, met> met_;
  met seen_;
  std::vector<code> matches_;
  std::vector<code> kept_;
};

}  // namespace

step_ptr make_join(step_context context, std::size_t number) {
  return std::make_unique<join_step>(context, number);
}

}  // namespace tm1flow::transform
