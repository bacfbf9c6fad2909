#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "emulator/model/cube_writer.hpp"

namespace tm1flow::emulator::model {

/// Changes that nobody else sees before `commit`. It reads the model as it was when it began, and of two
/// transactions that write one cell the last to commit wins.
class transaction {
 public:
  using edit = std::function<void(catalog&)>;

  explicit transaction(database& target) : database_(&target), start_(target.snapshot()), objects_(start_) {}

  /// The model as it was when the transaction began.
  const std::shared_ptr<const catalog>& start() const { return start_; }
  /// The model with this transaction's edits, but without its cells.
  const catalog& objects() const { return *objects_; }
  /// The model with everything done so far, as it looks from a sandbox.
  std::shared_ptr<const catalog> snapshot(const sandbox_name& in);

  /// Stays valid as long as the transaction.
  cube_writer& open(std::string_view cube_name, const sandbox_name& in);
  /// A temporary edit is not committed.
  void change(const edit& step, bool temporary);
  void commit();

 private:
  struct open_cube {
    sandbox_name in;
    std::unique_ptr<cube_writer> writer;
  };

  database* database_;

  std::shared_ptr<const catalog> start_;
  std::shared_ptr<const catalog> objects_;
  std::vector<edit> edits_;
  std::vector<open_cube> cubes_;
};

}  // namespace tm1flow::emulator::model
