#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tm1flow/emulator_options.hpp>

namespace tm1flow::emulator::model {

using file_content = std::shared_ptr<const std::string>;

struct file {
  /// Folders and name, with `/` between them.
  std::string path;
  /// Null for a folder.
  file_content content;

  std::string_view name() const { return std::string_view(path).substr(path.rfind('/') + 1); }
};

/// The folder of process logs.
inline constexpr std::string_view log_folder = "Logs";

/// The server's files, in memory. They take no part in transactions. Safe to use from any thread.
class file_store {
 public:
  explicit file_store(product_version version);

  /// The folder that clients see under `Contents`.
  const std::string& public_folder() const { return public_folder_; }
  /// The path of the file that a process means by `name`.
  std::string path_for_process(std::string_view name) const;

  std::optional<file> find(std::string_view path) const;
  std::vector<file> list(std::string_view folder) const;
  /// Without folders and process logs.
  std::size_t file_count() const;

  /// Refuses a name that is taken, unless both are folders.
  void create(const file& added);
  /// Adds a file, or replaces its content.
  void write(const file& written);
  /// A folder goes with everything in it.
  void remove(std::string_view path);

  std::string begin_upload(const std::string& path);
  bool has_upload(const std::string& id) const;
  /// Gives the part's number.
  std::size_t add_part(const std::string& id, file_content part);
  /// Joins the parts in the given order, as the file's new content.
  void complete_upload(const std::string& id, const std::vector<std::size_t>& parts);
  void abort_upload(const std::string& id);
  std::size_t upload_count() const;

 private:
  struct upload {
    std::string path;
    std::vector<file_content> parts = {};
  };

  upload& upload_at(const std::string& id);

  product_version version_;
  std::string public_folder_;
  mutable std::mutex mutex_;
  /// By folded path.
  std::map<std::string, file> files_;
  std::map<std::string, upload> uploads_;
};

}  // namespace tm1flow::emulator::model
