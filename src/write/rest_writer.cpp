#include <algorithm>
#include <cmath>
#include <stop_token>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "text/wording.hpp"
#include "write/cell_pages.hpp"
#include "write/writers.hpp"

namespace tm1flow::write {
namespace {

using cell = cell_pages::cell;

class rest_writer {
 public:
  rest_writer(destination& target, const unit& cells, std::stop_token stop)
      : target_(target), unit_(cells), stop_(std::move(stop)), stale_(target) {}

  awaitable<outcome> run(std::function<void()> before_changing) {
    co_await check(unit_);
    co_await stale_.find(unit_, stop_);
    co_await check(stale_.found());
    if (before_changing) co_await async::offload(target_.tm1.workers, before_changing);
    try {
      co_await write(unit_);
      co_await write(stale_.found());
    } catch (const std::exception&) {
      throw judged(current_error());
    }
    std::ranges::sort(outcome_.refused);
    co_return std::move(outcome_);
  }

 private:
  bool is_own(const unit& cells) const { return &cells == &unit_; }

  awaitable<void> check(const unit& cells) {
    const bool must_be_unchanged = is_own(cells) && cells.mode == write_mode::erase;
    std::vector<std::uint64_t> refused;
    cell_pages pages(target_, cells, {}, stop_);
    while (co_await pages.next()) {
      co_await pages.probe();
      for (const cell& one : pages.page()) {
        const bool has_changed =
            must_be_unchanged && !one.stored.is_blank() && !one.stored.same_as(one.staged);
        if (one.is_read_only || has_changed) refused.push_back(one.number);
      }
    }
    if (!refused.empty() && !cells.skips_refused) {
      co_await async::offload(target_.tm1.workers, [&] { fail_refused(target_.cube, cells, refused); });
    }
    if (!is_own(cells)) co_return;
    outcome_.refused = std::move(refused);
    outcome_.figures = pages.figures();
  }

  awaitable<void> write(const unit& cells) {
    const std::vector<std::uint64_t> left_out =
        is_own(cells) ? outcome_.refused : std::vector<std::uint64_t>();
    cell_pages pages(target_, cells, left_out, stop_);
    while (co_await pages.next()) {
      // REST has no increment. The sum is worked out once, so that sending it again does no harm.
      if (cells.mode == write_mode::increment) co_await pages.probe();
      for (cell& one : pages.page()) one.staged = final_value(cells, one);
      co_await write_all(cells, pages, pages.page());
    }
  }

  value final_value(const unit& cells, const cell& one) const {
    if (cells.mode == write_mode::erase) return {};
    const bool adds = cells.mode == write_mode::increment && one.staged.kind == cell_kind::number &&
                      !cells.is_cleared(target_.cube, one.ids);
    if (!adds) return one.staged;
    const double sum = one.stored.number + one.staged.number;
    if (!std::isfinite(sum)) {
      bad_data("the sum for " + target_.cube.describe(one.ids) + " is too large for a number");
    }
    return value::of(sum);
  }

  // A refused batch is refused whole and names no cell, so it is halved until one is left.
  awaitable<void> write_all(const unit& cells, cell_pages& pages, std::span<const cell> rest) {
    for (std::size_t most = rest.size(); !rest.empty();) {
      std::optional<error> refusal;
      try {
        const std::size_t done = co_await pages.update(rest.first(std::min(most, rest.size())));
        written_ += done;
        rest = rest.subspan(done);
      } catch (const error& failure) {
        may_have_written_ = may_have_written_ || failure.may_have_taken_effect();
        if (!rest::is_refusal(failure)) throw;
        if (!pages.shrinks_after(failure)) refusal = failure;
      }
      if (!refusal) continue;
      most = pages.last_sent() / 2;
      if (most > 0) continue;
      co_await refuse(cells, rest.front().number, *refusal);
      rest = rest.subspan(1);
      most = rest.size();
    }
  }

  awaitable<void> refuse(const unit& cells, std::uint64_t number, const error& cause) {
    // Anything but a verdict on the cell could hold for every cell.
    if (cells.skips_refused && cause.http_status() == 400) {
      outcome_.refused.push_back(number);
      co_return;
    }
    co_await async::offload(target_.tm1.workers,
                            [&] { fail_refused(target_.cube, cells, std::span(&number, 1), cause.what()); });
  }

  error judged(const error& failure) const {
    if (written_ == 0 && !may_have_written_) return failure;
    const std::string extent = written_ > 0
                                   ? ". " + text::counted(written_, "cell") + " had been changed by then"
                                   : ". Some cells may have been changed";
    return error(written_ > 0 ? errc::partly_written : errc::outcome_unknown, failure.what() + extent,
                 failure.http_status(), std::string(failure.server_text()))
        .after_sending();
  }

  destination& target_;
  const unit& unit_;
  std::stop_token stop_;
  stale_cells stale_;
  outcome outcome_;
  std::uint64_t written_ = 0;
  bool may_have_written_ = false;
};

}  // namespace

awaitable<outcome> write_by_rest(destination& target, const unit& cells,
                                 std::function<void()> before_changing, std::stop_token stop) {
  rest_writer writer(target, cells, std::move(stop));
  co_return co_await writer.run(std::move(before_changing));
}

}  // namespace tm1flow::write
