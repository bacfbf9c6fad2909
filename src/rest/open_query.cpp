#include "rest/open_query.hpp"

namespace tm1flow {
namespace rest {

open_query::open_query(std::shared_ptr<client_core> core, std::string mdx, query_options options)
    : core_(std::move(core)),
      options_(std::move(options)),
      context_(core_->tm1(), options_),
      mdx_(std::move(mdx)) {}

awaitable<cell_stream> open_query::start(std::shared_ptr<client_core> core, std::string mdx,
                                         query_options options) {
  const auto self = std::make_shared<open_query>(std::move(core), std::move(mdx), std::move(options));
  co_await self->core_->call(self->stop_, self->open());
  co_return cell_stream(self);
}

// Until a batch has been delivered, the query can start again. After that it cannot: TM1 has no snapshot to
// continue from.
awaitable<void> open_query::open() {
  const std::stop_token stop = stop_.get_token();
  auto turn = co_await core_->wait_for_turn(stop);
  co_await context_.load_aliases(stop);
  co_await core_->tm1().sessions.retry([&] { return advance(); }, stop);
  if (reader_) turn_ = std::move(turn);
}

awaitable<void> open_query::advance() {
  return async::finally(read_batch(), release_unless_reading());
}

awaitable<void> open_query::read_batch() {
  if (!reader_) {
    reader_.emplace(context_, mdx_, stop_.get_token());
    co_await reader_->start();
  }
  while (reader_->batch().size() == 0 && !reader_->at_end()) co_await reader_->pump(*this);
  if (!layout_) layout_ = reader_->batch().layout;
  if (reader_->batch().size() > 0) {
    ready_ = std::exchange(reader_->batch(), cell_batch());
  }
}

// A gzipped read can hold a great many cells.
bool open_query::accept(cell_batch& batch) {
  constexpr std::size_t enough_rows = 8192;
  return batch.size() < enough_rows;
}

awaitable<void> open_query::release_unless_reading() {
  if (!reader_ || (ready_ && !reader_->at_end())) co_return;
  co_await reader_->finish();
  reader_.reset();
  turn_.reset();
}

awaitable<std::optional<cell_batch>> open_query::next(std::shared_ptr<open_query> self) {
  if (self->failure_) std::rethrow_exception(self->failure_);
  try {
    if (!self->ready_ && self->reader_) co_await self->core_->call(self->stop_, self->advance());
  } catch (...) {
    self->failure_ = std::current_exception();
    throw;
  }
  co_return std::exchange(self->ready_, std::nullopt);
}

void open_query::abandon(std::shared_ptr<open_query> self) {
  const auto core = self->core_;
  if (self->reader_) core->clean_up(release(std::move(self)));
}

awaitable<void> open_query::release(std::shared_ptr<open_query> self) {
  self->ready_.reset();
  co_await self->release_unless_reading();
}

}  // namespace rest

cell_stream::cell_stream(std::shared_ptr<rest::open_query> query) : query_(std::move(query)) {}

cell_stream& cell_stream::operator=(cell_stream&& other) noexcept {
  cell_stream replaced(std::move(other));
  query_.swap(replaced.query_);
  return *this;
}

cell_stream::~cell_stream() {
  if (query_) rest::open_query::abandon(std::move(query_));
}

const cell_layout& cell_stream::layout() const {
  return query_->layout();
}

awaitable<std::optional<cell_batch>> cell_stream::next() {
  return rest::open_query::next(query_);
}

}  // namespace tm1flow
