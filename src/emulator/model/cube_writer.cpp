#include "emulator/model/cube_writer.hpp"

#include <array>
#include <utility>

#include "emulator/common/refusal.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::model {

cube_writer::cube_writer(std::shared_ptr<const catalog> objects, const cube& target)
    : objects_(std::move(objects)),
      original_(&target),
      draft_(target),
      reader_(*objects_, draft_),
      changes_(std::make_shared<cell_changes>(target.dimensions.size())) {}

stored cube_writer::latest(address at, bool is_text) {
  for (; indexed_ < changes_->size(); ++indexed_) {
    last_writes_.erase(indexed_);
    last_writes_.insert(indexed_);
  }
  const auto found = last_writes_.find(at);
  if (found != last_writes_.end()) return {changes_->number(*found), changes_->text(*found).get()};
  return draft_.cells.content(at, is_text);
}

cell cube_writer::read(point at) {
  const placement where = reader_.place(at);
  if (where.obstacle != nullptr) {
    cells();
    return reader_.read(at);
  }
  const stored content = latest(where.at, where.is_text);
  return {content.number, content.text, cell::state::data};
}

void cube_writer::write(point at, const stored& content) {
  const placement where = reader_.place(at);
  if (where.obstacle != nullptr) throw bad_request(where.obstacle);
  if (where.is_text != (content.text != nullptr)) {
    throw bad_request(where.is_text ? "Cell type is string" : "Cell type is real");
  }
  if (where.is_text && draft_.holds_attributes) claim_alias(at, *content.text);
  changes_->add(where.at, content);
}

void cube_writer::claim_alias(point at, const std::string& alias) {
  const dimension& owner = objects_->dimension_at(draft_.dimensions.front());
  const element& claimant = *std::ranges::find(at, 0U, &coordinate::position)->element;
  const element& column = *std::ranges::find(at, 1U, &coordinate::position)->element;
  if (alias.empty() || owner.attributes[column.index].type != attribute_type::alias) return;

  const auto names_of = [&](const element& e) {
    std::vector<std::string> names{text::fold(e.name)};
    for (const element& a : objects_->dimension_at(draft_.name).default_hierarchy().elements()) {
      if (owner.attributes[a.index].type != attribute_type::alias) continue;
      if (const std::string* name = latest(std::array{e.slot, a.slot}, true).text) {
        names.push_back(text::fold(*name));
      }
    }
    return names;
  };
  if (names_.empty()) {
    for (const auto& h : owner.hierarchies()) {
      for (const element& e : h->elements()) {
        for (const std::string& name : names_of(e)) names_.emplace(name, &e);
      }
    }
  }
  const std::string key = text::fold(alias);
  for (auto [entry, end] = names_.equal_range(key); entry != end; ++entry) {
    const element& other = *entry->second;
    if (!text::same_name(other.name, claimant.name) && std::ranges::count(names_of(other), key) != 0) {
      throw bad_request("The alias " + in_quotes(alias) + " already stands for " + in_quotes(other.name) +
                        ".");
    }
  }
  names_.emplace(key, &claimant);
}

void cube_writer::erase(address at, bool is_text) {
  changes_->add(at, {0, is_text ? &no_text : nullptr});
}

void cube_writer::clear() {
  clears_ = true;
  draft_.cells = {};
  last_writes_.clear();
  changes_ = std::make_shared<cell_changes>(changes_->rank());
  applied_to_draft_ = indexed_ = 0;
}

const cell_store& cube_writer::cells() {
  draft_.cells.apply(*changes_, std::exchange(applied_to_draft_, changes_->size()));
  return draft_.cells;
}

cube_change cube_writer::reversal() const {
  const auto before = std::make_shared<cell_changes>(changes_->rank());
  for (std::size_t i = 0; i < changes_->size(); ++i) {
    before->add(changes_->at(i), original_->cells.content(changes_->at(i), changes_->text(i) != nullptr));
  }
  return {original_->name, original_->id, before};
}

}  // namespace tm1flow::emulator::model
