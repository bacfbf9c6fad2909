#include "jobs/export_output.hpp"

#include <algorithm>
#include <filesystem>

#include "jobs/csv_file.hpp"
#include "jobs/slices.hpp"
#include "transform/csv_sink.hpp"
#include "transform/cube_source.hpp"
#include "transform/gathering_steps.hpp"
#include "transform/mapping_rules.hpp"
#include "transform/user_steps.hpp"

namespace tm1flow::jobs {
namespace {

void note_read(slice_report& slice, const tally& read) {
  slice.cells_read = read.cells;
  slice.sum_read = read.sum.total();
}

void note_written(slice_report& slice, const tally& written, const tally& merged) {
  slice.cells_written = written.cells;
  slice.cells_merged = merged.cells;
  slice.cells_mapped = written.cells + merged.cells;
  slice.sum_written = slice.sum_mapped = written.sum.total();
  slice.sum_merged = merged.sum.total();
}

class plain_file final : public export_output {
 public:
  plain_file(const export_job& job, slice_report& slice) : job_(job), slice_(slice) {}

  void write(const cell_batch& batch) override {
    if (!file_) file_.emplace(slice_.file, job_, *batch.layout);
    file_->write(batch);
    note_read(slice_, file_->written());
  }

  void commit() override {
    file_->commit();
    note_written(slice_, file_->written(), {});
  }

 private:
  const export_job& job_;
  slice_report& slice_;
  std::optional<csv_file> file_;
};

/// From batches to text.
struct mapped_rows {
  mapped_rows(const export_job& job, transform::job_mapping& mapping, std::string label,
              transform::step_ptr last_step, std::function<void(std::string_view)> write)
      : reading(std::move(label)), sink(job, reading, std::move(write)), steps({mapping, reading}) {
    transform::add_user_steps(steps, {mapping, reading}, nullptr);
    if (last_step) steps.add(std::move(last_step));
    // A pivot has refused duplicates already.
    const bool is_wide =
        !job.mapping_steps.empty() && job.mapping_steps.back().method == mapping_method::pivot;
    if (job.sum_numeric_duplicates && !is_wide) {
      steps.add(transform::make_summing({mapping, reading}, merged));
    }
    source.emplace(reading, steps.ending_in(sink));
  }

  transform::reading reading;
  transform::csv_sink sink;
  transform::pipeline steps;
  tally merged;
  std::optional<transform::cube_source> source;
};

class mapped_file final : public export_output {
 public:
  mapped_file(const export_job& job, slice_report& slice, transform::job_mapping& mapping,
              transform::step_ptr last_step)
      : slice_(slice),
        rows_(job, mapping, name_of(slice), std::move(last_step),
              [this](std::string_view text) { file_->write(text); }) {}

  void write(const cell_batch& batch) override {
    if (!file_) file_.emplace(slice_.file);
    rows_.source->accept(batch);
    note_read(slice_, rows_.source->read());
  }

  void commit() override {
    rows_.source->close();
    file_->commit();
    note_written(slice_, rows_.sink.written(), rows_.merged);
  }

 private:
  slice_report& slice_;
  std::optional<os::atomic_file> file_;
  mapped_rows rows_;
};

}  // namespace

std::unique_ptr<export_output> plain_output(const export_job& job, slice_report& slice) {
  return std::make_unique<plain_file>(job, slice);
}

std::unique_ptr<export_output> mapped_output(const export_job& job, slice_report& slice,
                                             transform::job_mapping& mapping, transform::step_ptr last_step) {
  return std::make_unique<mapped_file>(job, slice, mapping, std::move(last_step));
}

void check_mapping(const export_job& job, transform::job_mapping& mapping, const cell_batch& layout) {
  mapped_rows(job, mapping, "the query", nullptr, [](std::string_view) {}).source->accept(layout);
}

}  // namespace tm1flow::jobs
