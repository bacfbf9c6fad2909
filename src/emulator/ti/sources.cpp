#include "emulator/ti/sources.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "emulator/common/refusal.hpp"
#include "emulator/mdx/cell_cursor.hpp"
#include "emulator/mdx/sets.hpp"
#include "emulator/mdx/views.hpp"
#include "emulator/ti/numbers.hpp"

namespace tm1flow::emulator::ti {
namespace {

/// One record a line: a line break ends even a quoted field.
class file_source : public source {
 public:
  explicit file_source(machine& state)
      : delimiter_(state.text(predefined::delimiter)),
        quote_(state.text(predefined::quote)),
        headers_left_(state.number(predefined::header_records)),
        charset_(state.input_charset.value_or(default_charset(state.host.settings))) {
    const std::string& name = state.text(predefined::source_name);
    const auto found = state.host.files.find(state.host.files.path_for_process(name));
    if (!found || !found->content) throw bad_request("Unable to open data source: " + in_quotes(name));
    if (delimiter_.size() != 1 || quote_.size() > 1) {
      throw not_implemented("A delimiter or quote that is not one byte");
    }
    content_ = found->content;
    rest_ = *content_;
    if (rest_.starts_with(byte_order_mark)) {
      rest_.remove_prefix(byte_order_mark.size());
      charset_ = charset::utf8;
    }
  }

  result next() override {
    if (rest_.empty()) return result::end;
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (headers_left_-- >= 1 || line.empty()) return result::skipped;
    line_ = line;
    if (charset_ != charset::utf8 && std::ranges::any_of(line, [](unsigned char c) { return c >= 0x80; })) {
      line_ = to_utf8(line, charset_);
    }
    split();
    return result::record;
  }

 private:
  /// In place, since a field only loses characters.
  void split() {
    fields.clear();
    const char delimiter = delimiter_.front();
    const int quote = quote_.empty() ? -1000 : quote_.front();
    char* out = line_.data();
    char* start = out;
    bool quoted = false;
    for (std::size_t i = 0; i < line_.size(); ++i) {
      const char c = line_[i];
      if (c == delimiter && !quoted) {
        fields.emplace_back(std::exchange(start, out), out);
      } else if (c != quote || (quoted && line_[i + 1] == quote)) {
        *out++ = c;
        i += c == quote ? 1 : 0;
      } else {
        quoted = !quoted;
      }
    }
    fields.emplace_back(start, out);
  }

  std::string delimiter_;
  std::string quote_;
  double headers_left_;
  charset charset_;
  model::file_content content_;
  std::string_view rest_;
  std::string line_;
};

class view_source : public source {
 public:
  explicit view_source(machine& state) : state_(state) {
    const auto objects = state.host.changes.snapshot(state.cubes.sandbox());
    const model::cube& cube = objects->cube_at(state.text(predefined::source_name));
    const model::view& view = view_at(cube, state.text(predefined::view));
    flags_ = view.extract;
    mdx::select_statement statement = mdx::extract_statement(view, cube, *objects);
    for (auto& axis : statement.axes) {
      axis.non_empty |= flags_.skip_zeros;
      fields_per_member_.push_back(1 + axis.properties.size());
    }
    cells_ = mdx::execute(statement, objects, asker_for(state.host));
    fields_per_member_.resize(cells_->axes.size(), 1);
    cursor_.emplace(*cells_);
    ends_with_value = true;
  }

  result next() override {
    if (ordinal_ == cells_->cell_count) return result::end;
    std::uint64_t rest = ordinal_;
    const model::cell& cell = cursor_->at(ordinal_++);
    if (is_skipped(cell)) return result::skipped;
    ++state_.effort.cells_read;
    fields.clear();
    for (const mdx::axis& axis : cells_->axes) {
      const std::uint64_t index = axis.product_index(rest % axis.cardinality());
      rest /= axis.cardinality();
      for (const auto& column : axis.columns) {
        fields.insert(fields.end(), fields_per_member_[axis.ordinal], *axis.member_at(index, column).name);
      }
    }
    show_value(cell);
    fields.emplace_back(state_.text(predefined::text_value));
    return result::record;
  }

 private:
  bool is_skipped(const model::cell& cell) const {
    const bool is_text = cell.text != nullptr;
    const bool is_zero =
        is_text ? cell.text->empty() : cell.number == 0 && cell.status != model::cell::state::error;
    return (flags_.skip_zeros && is_zero) || (flags_.skip_rule_values && cell.rule_derived) ||
           (flags_.skip_consolidated && cell.consolidated && (!is_text || flags_.skip_consolidated_text));
  }

  void show_value(const model::cell& cell) {
    const bool is_undefined =
        cell.status == model::cell::state::null && state_.host.settings.version == product_version::v12;
    std::string& text = state_.text(predefined::text_value);
    state_.number(predefined::value_is_text) = cell.text != nullptr ? 1 : 0;
    state_.number(predefined::number_value) =
        cell.text == nullptr && is_undefined ? undefined_value : cell.number;
    if (cell.status == model::cell::state::error) state_.number(predefined::number_value) = std::nan("");
    if (cell.text != nullptr) {
      text = *cell.text;
    } else {
      text = is_undefined ? "4.94066e-324"
                          : number_text(cell.number, state_.text(predefined::decimal_separator));
    }
  }

  machine& state_;
  model::extract_flags flags_;
  /// By axis. Each property of `DIMENSION PROPERTIES` is one more field.
  std::vector<std::size_t> fields_per_member_;
  std::shared_ptr<const mdx::cellset> cells_;
  std::optional<mdx::cell_cursor> cursor_;
  std::uint64_t ordinal_ = 0;
};

class subset_source : public source {
 public:
  explicit subset_source(machine& state) : objects_(state.host.changes.snapshot({})) {
    mdx::name_resolver names(*objects_, asker_for(state.host), nullptr);
    const auto& in = objects_->dimension_at(state.text(predefined::source_name)).default_hierarchy();
    const model::subset* found = names.find_subset(in, state.text(predefined::subset), true);
    if (found == nullptr) throw not_found(state.text(predefined::subset), "Subset");
    members_ = mdx::evaluate_subset(*found, names).members;
  }

  result next() override {
    if (next_ == members_.size()) return result::end;
    fields = {*members_[next_++].name};
    return result::record;
  }

 private:
  std::shared_ptr<const model::catalog> objects_;
  std::vector<mdx::member> members_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<source> open_source(machine& state) {
  // `DataSource` and the variable have different names for the same types.
  const std::string type = text::fold(state.text(predefined::source_type));
  if (type == "none" || type == "null") return nullptr;
  if (type == "ascii" || type == "characterdelimited") return std::make_unique<file_source>(state);
  if (type == "tm1cubeview" || type == "view") return std::make_unique<view_source>(state);
  if (type == "tm1dimensionsubset" || type == "subset") return std::make_unique<subset_source>(state);
  throw not_implemented("A data source of type " + in_quotes(state.text(predefined::source_type)));
}

const model::view& view_at(const model::cube& cube, std::string_view name) {
  if (const model::view* found = cube.views.find(name)) return *found;
  throw not_found(name, "View");
}

mdx::asker asker_for(const host& running) {
  const options& settings = running.settings;
  return {running.user,
          settings.version == product_version::v11 ? unknown_member::refused : settings.unknown_members};
}

}  // namespace tm1flow::emulator::ti
