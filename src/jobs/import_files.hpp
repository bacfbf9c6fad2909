#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tm1flow/import_job.hpp>

#include "text/text_template.hpp"

namespace tm1flow::jobs {

/// Gives each slice of an import its file, by name and never by position.
class import_files {
 public:
  /// Checks the options. Throws `errc::invalid_argument`. `job` must outlive it.
  import_files(const import_job& job, const std::vector<std::string>& placeholders);

  /// For a job without sets, it replaces the one slice by one for each file. A file or slice that is left
  /// over is an error. It blocks.
  void bind(std::vector<slice_report>& slices) const;

 private:
  const import_job& job_;
  bool is_sliced_;
  std::optional<text::text_template> name_;
};

}  // namespace tm1flow::jobs
