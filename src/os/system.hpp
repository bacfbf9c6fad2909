#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

/// Every call to the operating system that the standard library and Asio do not cover. All of it blocks, and
/// throws `errc::file` with the path and the cause.
namespace tm1flow::os {

/// With its parents. It may exist.
void create_folder(const std::filesystem::path& folder);

/// A file that takes its name on `commit`, and is gone without it.
class atomic_file {
 public:
  /// Creates missing folders. A file that is replaced passes on its permissions.
  explicit atomic_file(std::filesystem::path target);
  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;
  ~atomic_file();

  void write(std::string_view bytes);
  /// From here a power cut leaves the old file or the new one, whole. `sync_folder` makes it the new one.
  void commit();

 private:
  void flush();

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::string pending_;
  int handle_ = -1;
};

void sync_folder(const std::filesystem::path& folder);

/// Whole or not at all.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Scratch space that only this user can read, and that even a crash does not leave behind.
class scratch_file {
 public:
  /// An empty `directory` means the system's.
  explicit scratch_file(const std::filesystem::path& directory);
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file();

  /// Returns where the bytes start.
  std::uint64_t append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  std::filesystem::path path_;
  std::uint64_t size_ = 0;
  int handle_ = -1;
};

/// A settings or job file, which may be a pipe. One of more than 16 MB is refused.
std::string read_small_file(const std::filesystem::path& file);

/// For a program, not a library: lifts the limit on open files, and turns the signals for a closed pipe and
/// an oversized file into errors, so that cleanup still runs.
void prepare_process();

}  // namespace tm1flow::os
