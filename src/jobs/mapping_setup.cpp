#include "jobs/mapping_setup.hpp"

#include <algorithm>

#include "async/hop.hpp"
#include "base/failure.hpp"
#include "rest/query_reader.hpp"
#include "text/csv_fields.hpp"
#include "text/csv_reader.hpp"
#include "text/encoding.hpp"
#include "text/names.hpp"
#include "text/numbers.hpp"
#include "transform/mapping_rules.hpp"
#include "transform/schema.hpp"

namespace tm1flow::jobs {
namespace {

using table_ptr = std::shared_ptr<transform::table>;

table_ptr inline_table(const table_source& source) {
  auto table = std::make_shared<transform::table>(source.mapping_df.front(), source);
  for (std::size_t row = 1; row < source.mapping_df.size(); ++row) {
    const std::vector<std::string_view> fields(source.mapping_df[row].begin(), source.mapping_df[row].end());
    checking("mapping_df, row " + std::to_string(row), [&] { table->add_row(fields); });
  }
  return table;
}

void add_record(transform::table& table, std::size_t width, std::span<const std::string_view> record,
                std::vector<std::string_view>& fields) {
  while (record.size() > width && record.back().empty()) record = record.first(record.size() - 1);
  fields.clear();
  for (const std::string_view field : record) {
    if (!text::is_utf8(field)) refuse("not valid UTF-8; save the file as UTF-8");
    fields.push_back(text::unguarded(field));
  }
  table.add_row(fields);
}

table_ptr file_table(const table_source& source) {
  os::input_file file(source.mapping_csv_file_path);
  try {
    text::csv_reader reader([&](std::span<char> room) { return file.read(room); }, source.csv_separator);
    std::vector<std::string> header = reader.header();
    while (header.back().empty()) header.pop_back();
    auto table = std::make_shared<transform::table>(header, source);
    std::vector<std::string_view> fields;
    do {
      while (reader.next()) {
        checking("line " + std::to_string(reader.line()),
                 [&] { add_record(*table, header.size(), reader.fields(), fields); });
      }
    } while (reader.refill());
    return table;
  } catch (const error& failure) {
    refuse(source.mapping_csv_file_path.string() + ": " + failure.what());
  }
}

class table_sink final : public rest::cell_sink {
 public:
  explicit table_sink(const table_source& source) : source_(source) {}

  bool accept(cell_batch& batch) override {
    const std::size_t width = batch.layout->columns.size();
    if (!table) {
      std::vector<std::string> header;
      header.reserve(width + 1);
      for (const column& one : batch.layout->columns) header.push_back(one.name);
      header.emplace_back(transform::value_column);
      table = std::make_shared<transform::table>(header, source_);
    }
    std::vector<std::string_view> fields(width + 1);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      for (std::size_t i = 0; i < width; ++i) fields[i] = batch.element(row, i);
      const std::string content =
          batch.text(row).empty() ? text::number_text(batch.number(row)) : std::string(batch.text(row));
      fields.back() = content;
      table->add_row(fields);
    }
    batch.clear();
    return true;
  }

  table_ptr table;

 private:
  const table_source& source_;
};

awaitable<table_ptr> query_table(rest::query_context& job_context, const table_source& source,
                                 std::stop_token stop) {
  query_options options;
  options.skip_zeros = true;
  // Attributes are stored on consolidations too.
  options.skip_consolidated_cells = !text::outline_mdx(source.mapping_mdx).cube.starts_with('}');
  options.check_names = job_context.options().check_names;
  options.sandbox_name = job_context.options().sandbox_name;
  options.spill_directory = job_context.options().spill_directory;
  rest::query_context context(job_context.tm1(), options);
  std::optional<table_sink> sink;
  co_await rest::read_repeatably(
      context, source.mapping_mdx, [&]() -> rest::cell_sink& { return sink.emplace(source); }, stop);
  co_return sink->table;
}

awaitable<table_ptr> load_table(rest::query_context& context, const table_source& source, std::string label,
                                std::stop_token stop) {
  table_ptr table;
  try {
    if (!source.mapping_mdx.empty()) co_return co_await query_table(context, source, stop);
    const auto read = source.mapping_df.empty() ? file_table : inline_table;
    co_await async::offload(context.tm1().workers, [&] { table = read(source); });
  } catch (const error& failure) {
    throw with_place(label + ": ", failure);
  }
  co_return table;
}

}  // namespace

awaitable<void> set_up_mapping(rest::query_context& context, transform::job_mapping& mapping,
                               std::vector<std::string> changed, std::stop_token stop) {
  const mapping_options& options = mapping.options();
  table_ptr shared;
  for (std::size_t number = 0; number < options.mapping_steps.size(); ++number) {
    const mapping_step& step = options.mapping_steps[number];
    if (!transform::needs_table(step)) continue;
    if (transform::has_table(step)) {
      const table_ptr own = co_await load_table(context, step, transform::label_of(options, number), stop);
      mapping.set_table(number, own);
      continue;
    }
    if (!shared) shared = co_await load_table(context, options.shared_mapping, "shared_mapping", stop);
    mapping.set_table(number, shared);
  }

  std::ranges::copy(mapping.named_columns(), std::back_inserter(changed));
  std::erase_if(changed,
                [](const std::string& name) { return text::same_name(name, transform::value_column); });
  for (std::string& name : changed) name = text::dimension_of_column(name);
  const auto dimensions = co_await context.model().existing_dimensions(changed, stop);
  for (const model::dimension_ptr& dimension : dimensions) {
    mapping.names.add_source(dimension);
    if (dimension->leaf_count() == dimension->size()) continue;
    mapping.lineage.insert(mapping.lineage.end(), dimension->hierarchies().size(), dimension);
  }
  if (!options.mapping_steps.empty()) {
    co_await async::offload(context.tm1().workers, [&] { mapping.prepare(); });
  }
}

}  // namespace tm1flow::jobs
