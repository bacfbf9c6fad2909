#include "jobs/csv_file.hpp"

namespace tm1flow::jobs {

csv_file::csv_file(const std::filesystem::path& path, const csv_format& format, const cell_layout& layout)
    : writer_(format, layout), file_(path) {
  file_.write(writer_.header());
}

void csv_file::write(const cell_batch& batch) {
  file_.write(writer_.rows(batch));
  cells_ += batch.size();
  // Knuth's two-sum keeps each rounding error, so that a total over millions of cells still reconciles to the
  // cent.
  double sum = sum_;
  double lost = lost_in_sum_;
  for (const cell_value& value : batch.values) {
    const double total = sum + value.number;
    const double added = total - sum;
    lost += (sum - (total - added)) + (value.number - added);
    sum = total;
  }
  sum_ = sum;
  lost_in_sum_ = lost;
}

}  // namespace tm1flow::jobs
