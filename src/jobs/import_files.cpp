#include "jobs/import_files.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "base/failure.hpp"
#include "jobs/export_templates.hpp"
#include "os/system.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::jobs {

namespace fs = std::filesystem;
namespace {

bool is_csv(const fs::path& file) {
  // Office and macOS leave such files beside those that they open.
  const std::string name = file.filename().string();
  return text::same_name(file.extension().string(), ".csv") && !name.starts_with('.') &&
         !name.starts_with("~$");
}

std::vector<fs::path> csv_files_in(const fs::path& folder) {
  std::vector<fs::path> files = os::list_files(folder);
  std::erase_if(files, std::not_fn(is_csv));
  std::ranges::sort(files);
  return files;
}

std::string shown(const std::vector<fs::path>& files) {
  constexpr std::size_t most_shown = 10;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(files.size(), most_shown); ++i) {
    names.push_back(files[i].filename().string());
  }
  return text::quote_all(names) +
         (files.size() > most_shown ? " and " + std::to_string(files.size() - most_shown) + " more" : "");
}

/// Folded, and cut at everything but letters and digits.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  const auto is_in_word = [](unsigned char c) {
    return c >= 0x80 || (c >= '0' && c <= '9') || ((c | 0x20U) >= 'a' && (c | 0x20U) <= 'z');
  };
  for (const auto* start = name.begin();
       (start = std::find_if(start, name.end(), is_in_word)) != name.end();) {
    const auto* const end = std::find_if_not(start, name.end(), is_in_word);
    words.push_back(text::fold({start, end}));
    start = end;
  }
  return words;
}

/// Finds files by what their names hold.
class file_finder {
 public:
  explicit file_finder(const std::vector<fs::path>& files) : files_(files) {
    for (std::size_t file = 0; file < files.size(); ++file) {
      by_name_[text::fold(files[file].filename().string())].insert(file);
      const std::string stem = '_' + text::fold(files[file].stem().string());
      for (std::size_t at = 0; at != std::string::npos; at = stem.find('_', at + 1)) {
        by_ending_[stem.substr(at)].insert(file);
      }
      const std::vector<std::string> words = words_of(files[file].stem().string());
      for (auto first = words.begin(); first != words.end(); ++first) {
        std::string run;
        for (auto last = first; last != words.end(); ++last) by_words_[run += *last].insert(file);
      }
    }
  }

  std::vector<fs::path> named(const std::string& name) const {
    return paths_of(look_up(by_name_, text::fold(name)));
  }

  std::vector<fs::path> holding(const std::vector<std::string>& elements) const {
    // As an export names it, which tells US from US-NE.
    std::string ending;
    for (const std::string& element : elements) ending += '_' + text::fold(text::file_name_part(element));
    if (look_up(by_ending_, ending).size() == 1) return paths_of(look_up(by_ending_, ending));

    std::vector<const file_set*> sets;
    for (const std::string& element : elements) {
      const std::vector<std::string> words = words_of(text::file_name_part(element));
      sets.push_back(&look_up(by_words_, std::accumulate(words.begin(), words.end(), std::string())));
    }
    file_set found = **std::ranges::min_element(sets, {}, &file_set::size);
    for (const file_set* set : sets) {
      std::erase_if(found, [&](std::size_t file) { return !set->contains(file); });
    }
    return paths_of(found);
  }

 private:
  using file_set = std::set<std::size_t>;
  using file_index = std::unordered_map<std::string, file_set>;

  const file_set& look_up(const file_index& index, const std::string& key) const {
    const auto found = index.find(key);
    return found != index.end() ? found->second : none_;
  }

  std::vector<fs::path> paths_of(const file_set& set) const {
    std::vector<fs::path> paths;
    for (const std::size_t file : set) paths.push_back(files_[file]);
    return paths;
  }

  const std::vector<fs::path>& files_;
  file_index by_name_;
  file_index by_ending_;
  file_index by_words_;
  file_set none_;
};

fs::path file_named(const fs::path& folder, const std::string& name, const file_finder& finder) {
  for (const fs::path& spelt : {safe_path(name), fs::path(name)}) {
    std::error_code absent;
    if (std::ranges::count(spelt, fs::path("..")) == 0 && fs::exists(folder / spelt, absent)) {
      return folder / spelt;
    }
  }
  const std::vector<fs::path> alike = finder.named(name);
  if (alike.size() != 1) refuse("there is no file " + (folder / name).string());
  return alike.front();
}

fs::path file_holding(const fs::path& folder, const slice_report& slice, const file_finder& finder) {
  const std::vector<fs::path> found = finder.holding(elements_of(slice));
  if (found.empty()) refuse("no file in " + folder.string() + " has its elements in its name");
  if (found.size() > 1) {
    refuse("the files " + shown(found) +
           " all have its elements in their names; remove some, or set source_csv_file_name");
  }
  return found.front();
}

}  // namespace

import_files::import_files(const import_job& job, const std::vector<std::string>& placeholders)
    : job_(job), is_sliced_(!placeholders.empty()) {
  const bool has_path = !job.source_csv_file_path.empty();
  if (has_path == !job.source_directory.empty()) {
    refuse("source_directory: set either it or source_csv_file_path");
  }
  if (has_path && (is_sliced_ || !job.source_csv_file_name.empty())) {
    refuse(
        "source_csv_file_path: names one file; param_set_mdx_list and source_csv_file_name need "
        "source_directory");
  }
  if (job.source_csv_file_name.empty()) return;
  name_ = checking("source_csv_file_name", [&] {
    return checked_file_name(job.source_csv_file_name, placeholders, "source_directory");
  });
}

void import_files::bind(std::vector<slice_report>& slices) const {
  if (!job_.source_csv_file_path.empty()) {
    slices.front().file = job_.source_csv_file_path;
    return;
  }
  const fs::path& folder = job_.source_directory;
  std::vector<fs::path> files = csv_files_in(folder);
  std::error_code absent;
  if (is_csv(job_.rejects_file) &&
      fs::equivalent(fs::absolute(job_.rejects_file).parent_path(), folder, absent)) {
    refuse("rejects_file: the next run would load it from source_directory");
  }
  if (!is_sliced_ && !name_) {
    if (files.empty()) refuse("source_directory: " + folder.string() + " holds no .csv file");
    slices.resize(files.size());
    for (std::size_t i = 0; i < files.size(); ++i) slices[i].file = files[i];
    return;
  }

  const file_finder finder(files);
  std::map<fs::path, const slice_report*> owners;
  for (slice_report& slice : slices) {
    slice.file = checking(is_sliced_ ? name_of(slice) : "source_csv_file_name", [&] {
      return name_ ? file_named(folder, name_->fill(elements_of(slice)), finder)
                   : file_holding(folder, slice, finder);
    });
    const slice_report* const owner = owners.try_emplace(slice.file, &slice).first->second;
    if (owner != &slice) {
      refuse(name_of(*owner) + " and " + name_of(slice) + " would both load " + slice.file.string());
    }
  }
  std::erase_if(files, [&](const fs::path& file) { return owners.contains(file); });
  if (is_sliced_ && !files.empty()) {
    refuse("source_directory: no slice would load " + shown(files) +
           "; add to param_set_mdx_list, or move them");
  }
}

}  // namespace tm1flow::jobs
