#include "rest/cell_probe.hpp"

#include "async/hop.hpp"
#include "text/escape.hpp"

namespace tm1flow::rest {
namespace {

awaitable<void> read_cells(service tm1, session::exchange& call, cellset_parser& parser) {
  co_await call.start();
  http::response& reply = call.reply();
  while (!reply.at_end()) {
    co_await reply.fill(call.patience());
    co_await async::offload(tm1.workers, [&] {
      for (std::string_view piece = reply.take(); !piece.empty(); piece = reply.take()) parser.write(piece);
    });
  }
  parser.finish();
}

awaitable<void> release(session::exchange& call, cellset_parser& parser, const std::string& sandbox) {
  if (!parser.shape().id.empty()) {
    call.own(in_sandbox("Cellsets" + text::odata_key(parser.shape().id), sandbox));
  }
  co_await call.finish();
}

awaitable<void> probe_once(service tm1, const rest_request& request, const std::string& sandbox,
                           raw_cells& cells, std::stop_token stop) {
  const query_options defaults;
  cellset_parser parser(defaults);
  parser.expect_only_cells();
  session::exchange call(tm1.sessions, request, std::move(stop));
  co_await async::finally(read_cells(tm1, call, parser), release(call, parser, sandbox));
  cells = std::move(parser.cells());
}

}  // namespace

awaitable<void> probe_cells(service tm1, const std::string& mdx, const std::string& sandbox, raw_cells& cells,
                            std::stop_token stop) {
  // 11.8 can get Updateable wrong unless Value is selected with it.
  const rest_request request = mdx_request(
      in_sandbox("ExecuteMDX?$expand=Cells($select=Ordinal,Status,Value,Updateable)", sandbox), mdx);
  co_await tm1.sessions.retry([&] { return probe_once(tm1, request, sandbox, cells, stop); }, stop);
}

}  // namespace tm1flow::rest
