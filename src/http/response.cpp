#include "http/response.hpp"

#include <algorithm>

#include <tm1flow/error.hpp>

namespace tm1flow::http {

response::response(connection_pool& pool, std::unique_ptr<connection> link, clock::duration silence)
    : pool_(&pool), link_(std::move(link)), silence_(silence) {}

awaitable<void> response::start(std::string_view request, std::stop_token stop) {
  co_await link_->write(request, silence_, stop);
  while (!outer_.has_head()) {
    starved_ = true;
    co_await fill(stop);
  }
  starved_ = !outer_.has_unread_body() && !outer_.received_all();
}

awaitable<void> response::unwrap(std::stop_token stop) {
  inner_.emplace();
  while (!inner_->has_head()) {
    co_await fill(stop);
    starved_ = !feed_inner();
  }
  starved_ = false;
}

awaitable<void> response::fill(std::stop_token stop) {
  if (!starved_ || outer_.received_all()) co_return;
  // TLS yields one record of 16 KB per read, so go on while more is waiting.
  std::size_t room = read_size_;
  do {
    const std::size_t size = co_await link_->read_some(outer_.prepare(room), silence_, stop);
    size > 0 ? outer_.commit(size) : outer_.commit_end();
    room -= size;
  } while (pool_->server().tls && room > 0 && !outer_.received_all() && link_->readable());

  starved_ = false;
  if (room == 0) read_size_ = std::min(read_size_ * 8, pool_->read_size());
  if (outer_.reusable()) pool_->give_back(std::move(link_));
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
