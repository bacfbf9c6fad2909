#include "rest/file_query.hpp"

#include "async/hop.hpp"
#include "rest/server_file.hpp"
#include "rest/view_dump.hpp"
#include "text/mdx_axes.hpp"

namespace tm1flow::rest {
namespace {

class file_query final : public cell_reader, cell_sink {
 public:
  file_query(query_context& context, std::string mdx, file_support support, std::stop_token stop)
      : context_(context),
        mdx_(std::move(mdx)),
        outline_(text::outline_mdx(mdx_)),
        support_(support),
        stop_(std::move(stop)),
        first_tuples_(context, text::with_first_tuples_only(mdx_), stop_),
        file_(context.tm1(), support) {
    first_tuples_.keep_empty_tuples();
  }

  awaitable<void> read_to_end(cell_sink& sink) override {
    // A view tells a process nothing of its axes or its slicer, so a small query has to. It checks the names,
    // too.
    co_await first_tuples_.read_to_end(*this);
    if (first_tuples_.locator().grid_size() == 0 || outline_.axes == 0) {
      co_await async::offload(context_.tm1().workers, [&] { sink.accept(first_tuples_.batch()); });
      co_return;
    }
    co_await prepare_dump();
    co_await first_tuples_.finish();
    co_await write_file();
    co_await file_.download([&](std::string_view piece) { dump_->read(piece); }, stop_);
    co_await async::offload(context_.tm1().workers, [&] { dump_->end(); });
    for (bool more = true; more; async::throw_if_stopped(stop_)) {
      co_await async::offload(context_.tm1().workers, [&] {
        constexpr int batches_in_one_go = 16;
        for (int i = 0; more && i < batches_in_one_go; ++i) more = dump_->deliver(sink);
      });
    }
    repeats_ = dump_->repeats();
  }

  awaitable<void> finish() override {
    co_await first_tuples_.finish();
    co_await file_.remove();
    co_await async::offload(context_.tm1().workers, [&] { dump_.reset(); });
  }

  std::uint64_t repeats() const override { return repeats_; }

 private:
  bool accept(cell_batch&) override { return true; }

  awaitable<void> prepare_dump() {
    const cell_layout& shape = *first_tuples_.locator().layout();
    const std::vector<std::size_t> columns = first_tuples_.locator().columns_on(outline_.axes);
    std::vector<model::dimension_ptr> dimensions(shape.columns.size());
    for (const std::size_t column : columns) {
      if (column == dimensions.size() || shape.columns[column].dimension == "Sandboxes") continue;
      dimensions[column] = co_await context_.model().dimension(shape.columns[column].dimension, stop_);
    }
    dump_.emplace(context_.options(), context_.aliases(), shape, columns, std::move(dimensions));
  }

  awaitable<void> write_file() {
    const bool skips_zeros = co_await context_.may_suppress_empty(outline_, stop_);
    const std::string mdx = co_await context_.suppress_empty(mdx_, outline_, stop_);
    unbound_process process;
    process.work_in(context_.options().sandbox_name, support_);
    dump_->write_script(process, text::without_properties(mdx), file_.name_in_process(), skips_zeros);
    process.is_safe_to_repeat = true;
    co_await file_.create(stop_);
    const process_result result = co_await run(context_.tm1(), process, stop_);
    // The lost run may still be writing to this file, so the slice starts again with another.
    if (result.follows_lost_attempt) {
      throw error(errc::connection_lost, "the reply of the process that reads the view was lost");
    }
    if (!result.is_success()) {
      throw error(errc::server, "cannot read the view: " + result.describe(), 0, result.log);
    }
  }

  query_context& context_;
  std::string mdx_;
  text::mdx_outline outline_;
  file_support support_;
  std::stop_token stop_;
  query_reader first_tuples_;
  server_file file_;
  std::optional<view_dump> dump_;
  std::uint64_t repeats_ = 0;
};

}  // namespace

std::unique_ptr<cell_reader> make_reader(query_context& context, std::string mdx,
                                         std::optional<file_support> files, std::stop_token stop) {
  if (files) return std::make_unique<file_query>(context, std::move(mdx), *files, std::move(stop));
  return std::make_unique<query_reader>(context, std::move(mdx), std::move(stop));
}

}  // namespace tm1flow::rest
