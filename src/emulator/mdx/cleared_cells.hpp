#pragma once

#include <functional>

#include "emulator/mdx/cellset.hpp"

namespace tm1flow::emulator::mdx {

/// Visits the stored cells that `ViewZeroOut` clears for a statement. The size of its grid does not matter.
void visit_cleared_cells(const select_statement& statement, const model::catalog& objects, const asker& who,
                         const std::function<void(model::address, bool is_text)>& receive);

}  // namespace tm1flow::emulator::mdx
