#include "jobs/export_templates.hpp"

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "base/failure.hpp"
#include "jobs/slices.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {
namespace fs = std::filesystem;

text::text_template checked_file_name(const std::string& name, const std::vector<std::string>& placeholders,
                                      std::string_view folder_key) {
  const fs::path path(name);
  if (path.has_root_path() || !path.has_filename() || std::ranges::count(path, fs::path("..")) > 0) {
    refuse("must name a file inside " + std::string(folder_key));
  }
  return text::text_template::file_name(path.lexically_normal().string(), placeholders);
}

fs::path safe_path(const std::string& name) {
  constexpr std::size_t max_file_name_bytes = 255;
  fs::path relative;
  for (const fs::path& part : fs::path(name)) {
    const std::string safe = text::safe_file_name(part.string());
    if (safe.size() > max_file_name_bytes) refuse(text::quote(safe) + " is longer than 255 bytes");
    relative /= safe;
  }
  return relative;
}

export_templates::export_templates(const export_job& job) : source_queries(job, job), job_(job) {
  validate(static_cast<const csv_format&>(job));
  if (job.target_csv_output_dir.empty()) refuse("target_csv_output_dir: must not be empty");
  if (!job.target_csv_file_name.empty()) {
    file_name_ = checking("target_csv_file_name", [&] {
      return checked_file_name(job.target_csv_file_name, placeholders(), "target_csv_output_dir");
    });
  }
}

std::string export_templates::file_name_for(const slice_report& slice) const {
  const auto elements = elements_of(slice);
  if (file_name_) return file_name_->fill(elements);
  std::string name = text::outline_mdx(mdx_for(slice)).cube;
  for (const std::string& element : elements) name += '_' + element;
  return text::file_name_part(name) + ".csv";
}

void export_templates::name_files(std::span<slice_report> slices) const {
  // Names that differ only in case are one file on Windows and macOS.
  std::unordered_map<std::string, const slice_report*> owners;
  for (slice_report& slice : slices) {
    const fs::path relative =
        checking("target_csv_file_name", [&] { return safe_path(file_name_for(slice)); });
    const auto owner = owners.try_emplace(text::fold(relative.string()), &slice);
    if (!owner.second) {
      refuse("target_csv_file_name: the slices (" + text::quote_all(elements_of(*owner.first->second)) +
             ") and (" + text::quote_all(elements_of(slice)) + ") would both write " +
             text::quote(relative.string()) +
             "; give a name that holds every placeholder and keeps them apart");
    }
    slice.file = job_.target_csv_output_dir / relative;
  }
}

}  // namespace tm1flow::jobs
