#pragma once

#include <optional>
#include <span>
#include <string>

#include <tm1flow/export_job.hpp>

#include "text/text_template.hpp"

namespace tm1flow::jobs {

/// Gives each slice of an export its query and its file.
class export_templates {
 public:
  /// Checks the whole job. Throws `errc::invalid_argument`. `job` must outlive it.
  explicit export_templates(const export_job& job);

  std::string mdx_for(const slice_report& slice) const;
  /// Throws `errc::invalid_argument` if a name is too long, or if two slices would share a file.
  void name_files(std::span<slice_report> slices) const;

 private:
  std::string file_name_for(const slice_report& slice) const;

  const export_job& job_;
  std::vector<std::string> dimensions_;
  text::text_template mdx_;
  std::optional<text::text_template> file_name_;
};

}  // namespace tm1flow::jobs
