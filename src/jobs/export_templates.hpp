#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tm1flow/export_job.hpp>

#include "jobs/source_queries.hpp"

namespace tm1flow::jobs {

/// A template for names inside the folder that `folder_key` gives. Throws `errc::invalid_argument`.
text::text_template checked_file_name(const std::string& name, const std::vector<std::string>& placeholders,
                                      std::string_view folder_key);
/// A filled template, with any part changed that would not be an ordinary name. Throws
/// `errc::invalid_argument`.
std::filesystem::path safe_path(const std::string& name);

/// Gives each slice of an export its query and its file.
class export_templates : public source_queries {
 public:
  /// Checks the whole job. Throws `errc::invalid_argument`. `job` must outlive it.
  explicit export_templates(const export_job& job);

  /// Throws `errc::invalid_argument` if a name is too long, or if two slices would share a file.
  void name_files(std::span<slice_report> slices) const;

 private:
  std::string file_name_for(const slice_report& slice) const;

  const export_job& job_;
  std::optional<text::text_template> file_name_;
};

}  // namespace tm1flow::jobs
