#include "emulator/model/file_store.hpp"

#include <algorithm>

#include "emulator/common/refusal.hpp"
#include "emulator/common/token.hpp"
#include "text/names.hpp"

namespace tm1flow::emulator::model {
namespace {

/// Everything below a folder. `0` is the character after `/`.
auto below(auto& files, std::string_view folder) {
  const std::string key = text::fold(folder);
  return std::ranges::subrange(files.lower_bound(key + '/'), files.lower_bound(key + '0'));
}

}  // namespace

file_store::file_store(product_version version)
    : version_(version), public_folder_(version == product_version::v11 ? "Blobs" : "Files") {
  create({public_folder_, nullptr});
}

std::string file_store::path_for_process(std::string_view name) const {
  constexpr std::string_view suffix = ".blb";
  if (version_ == product_version::v11) {
    // Any other file lies in the data directory, where no client sees it.
    if (!text::fold(name).ends_with(suffix)) return "Data/" + std::string(name);
    name.remove_suffix(suffix.size());
  }
  return public_folder_ + '/' + std::string(name);
}

std::optional<file> file_store::find(std::string_view path) const {
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(text::fold(path));
  return found == files_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<file> file_store::list(std::string_view folder) const {
  const std::size_t key_length = text::fold(folder).size();
  const std::lock_guard lock(mutex_);
  std::vector<file> result;
  for (const auto& [key, entry] : below(files_, folder)) {
    if (key.rfind('/') == key_length) result.push_back(entry);
  }
  return result;
}

std::size_t file_store::file_count() const {
  const std::lock_guard lock(mutex_);
  const auto has_content = [](const auto& entry) { return entry.second.content != nullptr; };
  return static_cast<std::size_t>(std::ranges::count_if(files_, has_content) -
                                  std::ranges::count_if(below(files_, log_folder), has_content));
}

void file_store::create(const file& added) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = files_.emplace(text::fold(added.path), added);
  if (!is_new && (added.content || entry->second.content)) throw already_exists(added.name(), "Entry");
}

void file_store::write(const file& written) {
  const std::lock_guard lock(mutex_);
  files_.emplace(text::fold(written.path), written).first->second.content = written.content;
}

void file_store::remove(std::string_view path) {
  const std::lock_guard lock(mutex_);
  const auto inside = below(files_, path);
  files_.erase(inside.begin(), inside.end());
  files_.erase(text::fold(path));
}

file_store::upload& file_store::upload_at(const std::string& id) {
  const auto found = uploads_.find(id);
  if (found == uploads_.end()) throw not_found(id, "Upload");
  return found->second;
}

std::string file_store::begin_upload(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return uploads_.emplace(new_token(), upload{path}).first->first;
}

bool file_store::has_upload(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return uploads_.contains(id);
}

std::size_t file_store::add_part(const std::string& id, file_content part) {
  const std::lock_guard lock(mutex_);
  std::vector<file_content>& parts = upload_at(id).parts;
  parts.push_back(std::move(part));
  return parts.size();
}

void file_store::complete_upload(const std::string& id, const std::vector<std::size_t>& parts) {
  std::unique_lock lock(mutex_);
  const upload source = upload_at(id);
  lock.unlock();
  std::string content;
  for (const std::size_t number : parts) {
    if (number == 0 || number > source.parts.size()) throw not_found(std::to_string(number), "Part");
    content += *source.parts[number - 1];
  }
  write({source.path, std::make_shared<const std::string>(std::move(content))});
  abort_upload(id);
}

void file_store::abort_upload(const std::string& id) {
  const std::lock_guard lock(mutex_);
  uploads_.erase(id);
}

std::size_t file_store::upload_count() const {
  const std::lock_guard lock(mutex_);
  return uploads_.size();
}

}  // namespace tm1flow::emulator::model
