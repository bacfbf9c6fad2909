#include "jobs/csv_file.hpp"

namespace tm1flow::jobs {

csv_file::csv_file(const std::filesystem::path& path, const csv_format& format, const cell_layout& layout)
    : writer_(format, layout), file_(path) {
  file_.write(writer_.header());
}

void csv_file::write(const cell_batch& batch) {
  file_.write(writer_.rows(batch));
  tally figures = written_;  // A local one can stay in registers.
  for (const cell_value& value : batch.values) figures.add(value.number);
  written_ = figures;
}

}  // namespace tm1flow::jobs
