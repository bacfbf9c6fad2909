#include "jobs/export_templates.hpp"

#include <unordered_map>

#include "base/failure.hpp"
#include "jobs/plan.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_file_name_bytes = 255;

text::text_template checked_query(const export_job& job, const std::vector<std::string>& dimensions) {
  const bool literal = !job.data_mdx.empty();
  if (literal == !job.data_mdx_template.empty()) refuse("data_mdx_template: set either it or data_mdx");
  if (literal && !dimensions.empty()) {
    refuse("data_mdx: has no placeholders; a sliced job needs data_mdx_template");
  }
  return checking(literal ? "data_mdx" : "data_mdx_template", [&] {
    auto mdx = text::text_template::mdx(literal ? text::doubled(job.data_mdx, '$') : job.data_mdx_template,
                                        dimensions);
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
      if (!mdx.uses(i)) refuse("it does not use ${" + dimensions[i] + "}, so slices would repeat each other");
    }
    const std::string sample = mdx.fill(dimensions);
    if (text::outline_mdx(sample).cube.empty()) {
      refuse("expected SELECT ... FROM [cube]" + text::no_break_space_hint(sample));
    }
    return mdx;
  });
}

text::text_template checked_file_name(const std::string& name, const std::vector<std::string>& dimensions) {
  const fs::path path(name);
  if (path.has_root_path() || !path.has_filename() || std::ranges::count(path, fs::path("..")) > 0) {
    refuse("must name a file inside target_csv_output_dir");
  }
  return text::text_template::file_name(path.lexically_normal().string(), dimensions);
}

}  // namespace

export_templates::export_templates(const export_job& job)
    : job_(job), dimensions_(slicing_dimensions(job)), mdx_(checked_query(job, dimensions_)) {
  validate(static_cast<const csv_format&>(job));
  if (job.target_csv_output_dir.empty()) refuse("target_csv_output_dir: must not be empty");
  if (!job.target_csv_file_name.empty()) {
    file_name_ = checking("target_csv_file_name",
                          [&] { return checked_file_name(job.target_csv_file_name, dimensions_); });
  }
}

std::string export_templates::mdx_for(const slice_report& slice) const {
  return mdx_.fill(elements_of(slice));
}

std::string export_templates::file_name_for(const slice_report& slice) const {
  const auto elements = elements_of(slice);
  if (file_name_) return file_name_->fill(elements);
  std::string name = text::outline_mdx(mdx_.fill(elements)).cube;
  for (const std::string& element : elements) name += '_' + element;
  return text::file_name_part(name) + ".csv";
}

void export_templates::name_files(std::span<slice_report> slices) const {
  // Names that differ only in case are one file on Windows and macOS.
  std::unordered_map<std::string, const slice_report*> owners;
  for (slice_report& slice : slices) {
    fs::path relative;
    for (const fs::path& part : fs::path(file_name_for(slice))) {
      const std::string name = text::safe_file_name(part.string());
      if (name.size() > max_file_name_bytes) {
        refuse("target_csv_file_name: " + text::quote(name) + " is longer than 255 bytes");
      }
      relative /= name;
    }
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
