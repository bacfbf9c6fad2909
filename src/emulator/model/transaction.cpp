#include "emulator/model/transaction.hpp"

namespace tm1flow::emulator::model {

std::shared_ptr<const catalog> transaction::snapshot(const sandbox_name& in) {
  const auto result = std::make_shared<catalog>(*objects_);
  for (const auto& [where, writer] : cubes_) {
    if (where.is_base()) {
      const cell_store& cells = writer->cells();
      result->change_cube(writer->target().name, [&](cube& c) { c.cells = cells; });
    } else {
      result->apply(writer->change(), where);
    }
  }
  result->overlay(in);
  return result;
}

cube_writer& transaction::open(std::string_view cube_name, const sandbox_name& in) {
  const std::uint64_t id = objects_->cube_at(cube_name).id;
  for (const auto& [where, writer] : cubes_) {
    if (writer->target().id == id && text::same_name(where.name, in.name)) return *writer;
  }
  const auto seen = in.is_base() ? objects_ : snapshot(in);
  cubes_.push_back({in, std::make_unique<cube_writer>(seen, seen->cube_at(cube_name))});
  return *cubes_.back().writer;
}

void transaction::change(const edit& step, bool temporary) {
  const auto changed = std::make_shared<catalog>(*objects_);
  step(*changed);
  objects_ = changed;
  if (!temporary) edits_.push_back(step);
}

void transaction::commit() {
  if (edits_.empty() && cubes_.empty()) return;
  database_->change([&](catalog& current) {
    for (const edit& step : edits_) step(current);
    for (const auto& [where, writer] : cubes_) {
      const cube_change change = writer->change();
      if (change.clears || change.cells->size() != 0) current.apply(change, where);
    }
  });
}

}  // namespace tm1flow::emulator::model
