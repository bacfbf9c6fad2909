#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  std::uint64_t size() const { return size_ + pending_.size(); }

 private:
  void flush();

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::string pending_;
  std::uint64_t size_ = 0;
  int handle_ = -1;
};

void sync_folder(const std::filesystem::path& folder);

/// Whole or not at all.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// A file that starts empty, and is read while or after it grows.
class growing_file {
 public:
  /// Creates missing folders.
  explicit growing_file(std::filesystem::path path);
  growing_file(const growing_file&) = delete;
  growing_file& operator=(const growing_file&) = delete;
  ~growing_file();

  void append(std::string_view bytes);
  /// From here a power cut loses none of it.
  void sync();

 private:
  std::filesystem::path path_;
  std::uint64_t size_ = 0;
  int handle_ = -1;
};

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
  /// Instead of `append`. Threads may write and read different places at once.
  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  std::filesystem::path path_;
  std::uint64_t size_ = 0;
  int handle_ = -1;
};

class input_file {
 public:
  explicit input_file(std::filesystem::path path);
  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;
  ~input_file();

  /// Zero at the end.
  std::size_t read(std::span<char> room);
  /// Whether its size or time of change is no longer what it was when it was opened.
  bool has_changed() const;

 private:
  std::filesystem::path path_;
  int handle_;
  std::array<std::int64_t, 3> stamp_{};
};

/// The ordinary files directly in `folder`, in no order.
std::vector<std::filesystem::path> list_files(const std::filesystem::path& folder);

/// A new name, for something that other processes and machines name in the same way.
std::string unique_token();

/// A settings or job file, which may be a pipe. One of more than 16 MB is refused.
std::string read_small_file(const std::filesystem::path& file);

/// For a program, not a library: lifts the limit on open files, and turns the signals for a closed pipe and
/// an oversized file into errors, so that cleanup still runs.
void prepare_process();

}  // namespace tm1flow::os
