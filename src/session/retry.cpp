#include "session/retry.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace tm1flow::session {
namespace {

// An ended session says nothing about the server's health, so these restarts need no wait and are counted
// apart.
constexpr std::size_t max_restarts = 20;

bool is_passing(const error& failure, bool ever_connected) {
  const int status = failure.http_status();
  // A timeout is not among them: the server may still be busy with the first attempt.
  return failure.code() == errc::connection_lost || (failure.code() == errc::unreachable && ever_connected) ||
         (failure.code() == errc::server &&
          (status == 429 || status == 502 || status == 503 || status == 504));
}

}  // namespace

std::optional<clock::duration> retry_budget::next_delay(const error& failure, bool ever_connected) {
  if (failure.code() == errc::session_lost && restarts_++ < max_restarts) return clock::duration::zero();
  if (!is_passing(failure, ever_connected) || retries_ >= config_.max_retries) return std::nullopt;

  using seconds = std::chrono::duration<double>;
  const seconds doubled = config_.retry_delay * std::exp2(std::min<std::size_t>(retries_++, 64));
  // The spread keeps slices that failed together from returning together.
  std::random_device entropy;
  const double spread = std::uniform_real_distribution(0.75, 1.0)(entropy);
  return std::chrono::duration_cast<clock::duration>(std::min<seconds>(doubled, config_.max_retry_delay) *
                                                     spread);
}

bool dooms_other_work(const error& failure) {
  const errc code = failure.code();
  return code == errc::authentication || code == errc::login || code == errc::tls ||
         code == errc::unreachable;
}

}  // namespace tm1flow::session
