#include "http/response.hpp"

#include <algorithm>
#include <stop_token>

#include <tm1flow/error.hpp>

namespace tm1flow::http {

// Most replies are small.
constexpr std::size_t first_read_size = 4 << 10;

response::response(connection_pool& pool, std::unique_ptr<connection> link, clock::duration silence)
    : pool_(&pool), link_(std::move(link)), silence_(silence) {}

awaitable<void> response::send(std::string_view request, const upload* body, std::stop_token stop) {
  try {
    co_await link_->write(request, silence_, stop);
    for (std::uint64_t sent = 0; body != nullptr && sent < body->size;) {
      const std::string_view piece = co_await body->read(sent);
      co_await link_->write(piece, silence_, stop);
      sent += piece.size();
    }
    sent_all_ = true;
  } catch (const error& failure) {
    // A server that finds a body too large says so, and closes without reading the rest.
    if (failure.code() != errc::connection_lost) throw;
  }
}

awaitable<void> response::start(std::string_view request, std::stop_token stop, const upload* body) {
  co_await send(request, body, stop);
  while (!outer_.has_head()) {
    starved_ = true;
    co_await fill(stop);
  }
  // The first read was small, so the first `fill` adds whatever else is waiting.
  starved_ = !outer_.received_all() && (!outer_.has_unread_body() || (!failure_ && link_->readable()));
}

awaitable<void> response::unwrap(std::stop_token stop) {
  inner_.emplace();
  while (!inner_->has_head()) {
    co_await fill(stop);
    starved_ = !feed_inner();
  }
  starved_ = false;
}

awaitable<void> response::fill(std::stop_token stop, amount wanted) {
  if (!starved_ || outer_.received_all()) co_return;
  if (failure_) throw error(*failure_);
  std::size_t room = outer_.has_head() ? pool_->read_size() : first_read_size;
  try {
    do {
      const std::size_t size = co_await link_->read_some(outer_.prepare(room), silence_, stop);
      size > 0 ? outer_.commit(size) : outer_.commit_end();
      starved_ = false;
      room -= size;
    } while (room > 0 && !outer_.received_all() && (wanted == amount::full_buffer || link_->readable()));
  } catch (const error& failure) {
    // What came before the failure is taken first, since it may name something to delete.
    if (starved_) throw;
    failure_ = failure;
  }
  if (sent_all_ && outer_.reusable()) pool_->give_back(std::move(link_));
  if (outer_.received_all()) link_.reset();
}

bool response::feed_inner() {
  const std::string_view piece = outer_.take();
  if (!piece.empty()) {
    if (inner_->received_all()) return true;
    std::ranges::copy(piece, inner_->prepare(piece.size()).begin());
    inner_->commit(piece.size());
    return true;
  }
  if (!outer_.received_all() || inner_->received_all()) return false;
  inner_->commit_end();
  return true;
}

std::string_view response::take() {
  std::string_view piece = inner_ ? inner_->take() : outer_.take();
  while (piece.empty() && inner_ && feed_inner()) piece = inner_->take();
  starved_ = piece.empty();
  return piece;
}

awaitable<std::string> response::read_all(std::size_t limit, std::stop_token stop) {
  std::string body;
  while (!at_end()) {
    co_await fill(stop);
    body += take();
    if (body.size() > limit) {
      throw error(errc::protocol, "the reply is larger than " + std::to_string(limit >> 20) + " MB");
    }
  }
  co_return body;
}

}  // namespace tm1flow::http
