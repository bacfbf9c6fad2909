#include "jobs/cube_access.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "rest/query_reader.hpp"
#include "text/mdx_axes.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {
namespace {

class layout_sink final : public rest::cell_sink {
 public:
  bool accept(cell_batch& batch) override {
    batch.clear();
    found = batch;
    return true;
  }

  cell_batch found;
};

}  // namespace

awaitable<std::optional<rest::file_support>> choose_files(rest::query_context& context,
                                                          const transfer_options& job, bool by_default,
                                                          std::stop_token stop) {
  if (!job.use_blob.value_or(by_default)) co_return std::nullopt;
  const auto files = co_await context.model().files(stop);
  if (!files && job.use_blob) {
    refuse(
        "use_blob: files need TM1 11.4 and a user in the Admin group, or in both DataAdmin and "
        "OperationsAdmin. Remove the key to use REST");
  }
  co_return files;
}

awaitable<write::destination> open_destination(rest::query_context& context, const transfer_options& job,
                                               const model::cube_model& cube, stage::spool_space& space,
                                               std::stop_token stop) {
  if (job.max_batch_bytes == 0) refuse("max_batch_bytes: must be at least 1");
  write::destination target(context.tm1(), cube, space);
  target.files = co_await choose_files(context, job, true, stop);
  target.max_batch_bytes = job.max_batch_bytes;
  target.spill_directory = context.options().spill_directory;
  const std::string& wanted = context.options().sandbox_name;
  if (wanted.empty()) co_return target;

  // A process that is given an unknown sandbox might write the base data.
  const auto known = co_await rest::list_names(context.tm1(), "Sandboxes", stop);
  const auto found =
      std::ranges::find_if(known, [&](const std::string& name) { return text::same_name(name, wanted); });
  if (found == known.end()) {
    throw error(errc::unknown_name,
                "this user has no sandbox " + text::quote(wanted) + text::suggestion(wanted, known));
  }
  target.sandbox = *found;
  co_return target;
}

awaitable<cell_batch> read_layout(rest::query_context& context, std::string mdx, std::stop_token stop) {
  layout_sink sink;
  co_await rest::read_repeatably(
      context, text::with_first_tuples_only(mdx), [&]() -> rest::cell_sink& { return sink; }, stop);
  co_return sink.found;
}

}  // namespace tm1flow::jobs
