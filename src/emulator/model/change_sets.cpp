#include "emulator/model/change_sets.hpp"

#include <algorithm>

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::model {

change_sets::change_set& change_sets::at(const key& id) {
  const auto found = sets_.find(id);
  if (found == sets_.end()) throw not_found(id.second, "ChangeSet");
  return found->second;
}

std::string change_sets::begin(const std::string& user) {
  const std::lock_guard lock(mutex_);
  return sets_.try_emplace({user, std::to_string(++last_id_)}).first->first.second;
}

void change_sets::check_open(const key& id) {
  const std::lock_guard lock(mutex_);
  if (!at(id).is_open) throw bad_request("Change set " + in_quotes(id.second) + " has ended.");
}

void change_sets::record(const key& id, cube_change reversal, const sandbox_name& in) {
  const std::lock_guard lock(mutex_);
  at(id).reversals.emplace_back(std::move(reversal), in);
}

void change_sets::end(const key& id) {
  const std::lock_guard lock(mutex_);
  at(id).is_open = false;
}

void change_sets::undo(const key& id, database& target) {
  const std::lock_guard lock(mutex_);
  const auto& reversals = at(id).reversals;
  target.change([&](catalog& objects) {
    for (std::size_t i = reversals.size(); i-- > 0;) objects.apply(reversals[i].first, reversals[i].second);
  });
  sets_.erase(id);
}

std::size_t change_sets::open_count() const {
  const std::lock_guard lock(mutex_);
  return static_cast<std::size_t>(
      std::ranges::count_if(sets_, [](const auto& s) { return s.second.is_open; }));
}

}  // namespace tm1flow::emulator::model
