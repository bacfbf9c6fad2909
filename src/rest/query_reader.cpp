#include "rest/query_reader.hpp"

#include <stop_token>
#include <utility>

#include "async/hop.hpp"
#include "text/escape.hpp"

namespace tm1flow::rest {

namespace {

awaitable<void> read_once(query_context& context, const std::string& mdx, cell_sink& sink,
                          std::stop_token stop) {
  query_reader reader(context, mdx, std::move(stop));
  co_await async::finally(reader.read_to_end(sink), reader.finish());
}

}  // namespace

awaitable<void> read_repeatably(query_context& context, std::string mdx, std::function<cell_sink&()> sink,
                                std::stop_token stop) {
  co_await context.tm1().sessions.retry([&] { return read_once(context, mdx, sink(), stop); }, stop);
}

query_reader::query_reader(query_context& context, std::string mdx, std::stop_token stop)
    : context_(context), mdx_(std::move(mdx)), stop_(std::move(stop)) {}

awaitable<void> query_reader::read_to_end(cell_sink& sink) {
  co_await start();
  while (!at_end_) co_await pump(sink);
}

awaitable<void> query_reader::start() {
  const text::mdx_outline outline = text::outline_mdx(mdx_);
  std::string mdx = mdx_;
  if (!keeps_empty_tuples_) mdx = co_await context_.suppress_empty(mdx_, outline, stop_);
  decoder_.emplace(context_.options(), context_.aliases(), outline.axes);
  const std::string target = "ExecuteMDX?$expand=" + cellset_expansion(context_.options());
  call_.emplace(context_.tm1().sessions,
                mdx_request(in_sandbox(target, context_.options().sandbox_name), mdx), stop_);
  co_await call_->start();
}

awaitable<void> query_reader::pump(cell_sink& sink) {
  // A cancelled query reads on until it knows which cellset to delete.
  if (cellset_.empty()) {
    co_await call_->reply().fill(call_->patience());
  } else {
    co_await call_->reply().fill(stop_, http::response::amount::full_buffer);
  }
  co_await async::offload(context_.tm1().workers, [&] { decode(sink); });
  note_handle();
  if (!cellset_.empty()) async::throw_if_stopped(stop_);

  if (unproven_names_ && !unproven_names_->empty()) {
    co_await context_.names().check(std::exchange(*unproven_names_, {}), stop_);
  }
  if (std::exchange(needs_cells_, false)) {
    rest_request request("GET", in_sandbox(cellset_ + "?$expand=" + cells_expansion(context_.options()),
                                           context_.options().sandbox_name));
    request.long_running = true;
    co_await call_->follow_up(std::move(request));
  }
}

void query_reader::decode(cell_sink& sink) {
  http::response& reply = call_->reply();
  for (std::string_view piece = reply.take(); !piece.empty(); piece = reply.take()) {
    decoder_->write(piece, batch_);
    if (!batch_.layout) continue;
    if (!unproven_names_ && context_.options().check_names) {
      unproven_names_ = name_checker::absent_from(*batch_.layout, mdx_);
    }
    if (!sink.accept(batch_)) return;
  }
  if (!reply.at_end()) return;
  at_end_ = decoder_->finish();
  needs_cells_ = !at_end_;
  repeats_ = decoder_->repeats();
}

void query_reader::note_handle() {
  if (!cellset_.empty() || decoder_->id().empty()) return;
  cellset_ = "Cellsets" + text::odata_key(decoder_->id());
  call_->own(in_sandbox(cellset_, context_.options().sandbox_name));
}

awaitable<void> query_reader::finish() {
  if (!call_) co_return;
  note_handle();
  // Closing a large scratch file takes long enough to hold up the strand.
  if (decoder_->has_spilled()) co_await async::offload(context_.tm1().workers, [&] { decoder_.reset(); });
  co_await call_->finish();
  call_.reset();
  decoder_.reset();
}

}  // namespace tm1flow::rest
