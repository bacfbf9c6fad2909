#include <algorithm>
#include <stop_token>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"
#include "write/cell_pages.hpp"
#include "write/writers.hpp"

namespace tm1flow::write {
namespace {

std::string shown(const value& content) {
  constexpr std::size_t longest = 200;
  if (content.kind != cell_kind::text) return text::number_text(content.number);
  return content.text.size() > longest ? "a text of " + std::to_string(content.text.size()) + " bytes"
                                       : text::quote(content.text);
}

/// Compares a cube with what a unit should have made of it.
class verifier {
 public:
  verifier(destination& target, const unit& cells, std::stop_token stop)
      : target_(target), unit_(cells), stop_(std::move(stop)), before_(target.space) {}

  /// Before the unit is written.
  awaitable<void> note_stored_numbers() {
    cell_pages pages(target_, unit_, {}, stop_);
    std::vector<double> numbers;
    while (co_await pages.next()) {
      co_await pages.probe();
      numbers.clear();
      for (const cell_pages::cell& one : pages.page()) {
        numbers.push_back(unit_.is_cleared(target_.cube, one.ids) ? 0 : one.stored.number);
      }
      co_await async::offload(target_.tm1.workers, [&] { before_.append_items(std::span(numbers)); });
    }
    co_await async::offload(target_.tm1.workers, [&] { before_.seal(); });
  }

  awaitable<void> check(std::span<const std::uint64_t> refused) {
    try {
      co_await check_cells(refused);
      co_await check_clears();
    } catch (const std::exception&) {
      throw error(errc::partly_written, std::string("written, but not verified: ") + current_error().what())
          .after_sending();
    }
    if (differences_ == 0) co_return;
    throw error(errc::partly_written, "verify: the cube differs from what was written in " +
                                          text::counted(differences_, "cell") + ". " + first_)
        .after_sending();
  }

 private:
  awaitable<void> check_cells(std::span<const std::uint64_t> refused) {
    cell_pages pages(target_, unit_, {}, stop_);
    std::vector<double> numbers;
    for (std::uint64_t offset = 0; co_await pages.next(); offset += std::span(numbers).size_bytes()) {
      co_await pages.probe();
      numbers.assign(pages.page().size(), 0);
      if (before_.size() > 0) {
        co_await async::offload(target_.tm1.workers, [&] { before_.read_items(offset, std::span(numbers)); });
      }
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        const cell_pages::cell& one = pages.page()[i];
        if (std::ranges::binary_search(refused, one.number)) continue;
        compare(one.ids, one.stored,
                one.staged.kind == cell_kind::text ? one.staged : value::of(numbers[i] + one.staged.number));
      }
    }
  }

  awaitable<void> check_clears() {
    stale_cells stale(target_);
    co_await stale.find(unit_, stop_);
    co_await async::offload(target_.tm1.workers, [&] {
      for (stage::merged_cells cells = stale.found().cells(); cells.next();) {
        compare(cells.ids(), cells.content(), {});
      }
    });
  }

  void compare(std::span<const element_id> ids, const value& stored, const value& expected) {
    // An alias that is empty reads as its element's name.
    const bool is_own_name =
        target_.cube.is_control() && stored.text == target_.cube.dimensions.front()->name_of(ids.front());
    if (stored.same_as(expected) || (expected.is_blank() && is_own_name) || differences_++ > 0) return;
    first_ = target_.cube.describe(ids) + " holds " + shown(stored) + " instead of " +
             (expected.is_blank() ? "nothing" : shown(expected));
  }

  destination& target_;
  const unit& unit_;
  std::stop_token stop_;
  /// For an increment: the number that each cell is added to.
  stage::spool before_;
  std::uint64_t differences_ = 0;
  std::string first_;
};

}  // namespace

awaitable<outcome> commit(destination& target, const unit& cells, bool verify,
                          std::function<void()> before_changing, std::stop_token stop) {
  verifier checker(target, cells, stop);
  if (verify && cells.mode == write_mode::increment) co_await checker.note_stored_numbers();
  auto writing = target.files ? write_by_file(target, cells, stop)
                              : write_by_rest(target, cells, std::move(before_changing), stop);
  outcome done = co_await std::move(writing);
  if (verify) co_await checker.check(done.refused);
  co_return done;
}

}  // namespace tm1flow::write
