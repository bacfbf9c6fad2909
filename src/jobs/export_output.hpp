#pragma once

#include <memory>

#include <tm1flow/export_job.hpp>

#include "transform/steps.hpp"

namespace tm1flow::jobs {

/// One attempt at one slice's file, which appears on `commit` or not at all. Every member blocks.
class export_output {
 public:
  virtual ~export_output() = default;

  /// At least once. It notes in the slice's report what has been read.
  virtual void write(const cell_batch& batch) = 0;
  /// It notes there what has been written.
  virtual void commit() = 0;
};

// All references must outlive the result.

/// The cells as they were read.
std::unique_ptr<export_output> plain_output(const export_job& job, slice_report& slice);
/// What the mapping makes of them. `last_step` may be null.
std::unique_ptr<export_output> mapped_output(const export_job& job, slice_report& slice,
                                             transform::job_mapping& mapping, transform::step_ptr last_step);

/// Throws `errc::bad_data` if the mapping does not fit these columns. It writes nothing.
void check_mapping(const export_job& job, transform::job_mapping& mapping, const cell_batch& layout);

}  // namespace tm1flow::jobs
