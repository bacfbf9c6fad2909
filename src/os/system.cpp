#include "os/system.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tm1flow/error.hpp>

namespace tm1flow::os {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_small_file = 16 << 20;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int cause = errno) {
  throw error(errc::file, "cannot " + std::string(action) + ' ' + path.string() + ": " +
                              std::generic_category().message(cause));
}

template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

struct open_file {
  open_file(const fs::path& path, int flags) : handle(::open(path.c_str(), flags | O_CLOEXEC)) {}
  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;
  ~open_file() {
    if (handle >= 0) ::close(handle);
  }
  int handle;
};

fs::path unique_name(const fs::path& directory) {
  return directory / (".tm1flow-" + unique_token() + ".part");
}

std::array<std::int64_t, 3> stamp_of(int handle) {
  struct stat facts{};
  ::fstat(handle, &facts);
  return {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
}

int create(const fs::path& path, mode_t mode) {
  return ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

void write_all(int handle, std::uint64_t offset, std::span<const std::byte> bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const auto written = uninterrupted(
        [&] { return ::pwrite(handle, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (written < 0) fail("write", path);
    offset += static_cast<std::uint64_t>(written);
    bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

}  // namespace

void create_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) fail("create the folder", folder, failure.value());
}

atomic_file::atomic_file(fs::path target)
    : target_(std::move(target)), temporary_(unique_name(folder_of(target_))) {
  struct stat old{};
  const bool replacing = ::stat(target_.c_str(), &old) == 0;
  // Renaming over a device such as /dev/stdout would destroy it.
  if (replacing && !S_ISREG(old.st_mode)) {
    throw error(errc::file, "cannot write " + target_.string() + ": it exists and is not an ordinary file");
  }
  if (!replacing) create_folder(folder_of(target_));

  handle_ = create(temporary_, replacing ? 0600 : 0666);
  if (handle_ < 0) fail("write", target_);
  if (replacing) {
    // Where the group cannot be kept, its rights must not pass to another group.
    const bool same_group = ::fchown(handle_, static_cast<uid_t>(-1), old.st_gid) == 0;
    ::fchmod(handle_, old.st_mode & (same_group ? 0777U : 0707U));
  }
}

atomic_file::~atomic_file() {
  if (handle_ < 0) return;
  ::close(handle_);
  ::unlink(temporary_.c_str());
}

void atomic_file::write(std::string_view bytes) {
  // Whole aligned blocks cost the kernel about half as much as pieces of any length.
  constexpr std::size_t block = 128 << 10;
  while (pending_.size() + bytes.size() >= block) {
    const std::size_t missing = block - pending_.size();
    pending_.append(bytes.substr(0, missing));
    bytes.remove_prefix(missing);
    flush();
  }
  pending_.append(bytes);
}

void atomic_file::flush() {
  write_all(handle_, size_, std::as_bytes(std::span(pending_)), target_);
  size_ += pending_.size();
  pending_.clear();
}

void atomic_file::commit() {
  flush();
  if (::fsync(handle_) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) fail("write", target_);
  ::close(handle_);
  handle_ = -1;
}

// Network file systems and write-only folders cannot be synced; their files are in place all the same.
void sync_folder(const fs::path& folder) {
  const open_file entries(folder, O_RDONLY | O_DIRECTORY);
  if (entries.handle >= 0) ::fsync(entries.handle);
}

void write_file(const fs::path& file, std::string_view bytes) {
  atomic_file target(file);
  target.write(bytes);
  target.commit();
  sync_folder(folder_of(file));
}

growing_file::growing_file(fs::path path) : path_(std::move(path)) {
  create_folder(folder_of(path_));
  handle_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (handle_ < 0) fail("write", path_);
  sync_folder(folder_of(path_));
}

growing_file::~growing_file() {
  ::close(handle_);
}

void growing_file::append(std::string_view bytes) {
  write_all(handle_, size_, std::as_bytes(std::span(bytes)), path_);
  size_ += bytes.size();
}

void growing_file::sync() {
  if (::fsync(handle_) != 0 && errno != EINVAL) fail("write", path_);
}

scratch_file::scratch_file(const fs::path& directory) {
  std::error_code failure;
  path_ = unique_name(directory.empty() ? fs::temp_directory_path(failure) : directory);
  if (failure) fail("use", "the directory for temporary files", failure.value());
  handle_ = create(path_, 0600);
  if (handle_ < 0) fail("write", path_);
  ::unlink(path_.c_str());
}

scratch_file::~scratch_file() {
  ::close(handle_);
}

std::uint64_t scratch_file::append(std::span<const std::byte> bytes) {
  write(size_, bytes);
  size_ += bytes.size();
  return size_ - bytes.size();
}

void scratch_file::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  write_all(handle_, offset, bytes, path_);
}

void scratch_file::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const auto got = uninterrupted(
        [&] { return ::pread(handle_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (got <= 0) fail("read", path_, got == 0 ? EIO : errno);
    offset += static_cast<std::uint64_t>(got);
    bytes = bytes.subspan(static_cast<std::size_t>(got));
  }
}

input_file::input_file(fs::path path)
    : path_(std::move(path)), handle_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (handle_ < 0) fail("read", path_);
  stamp_ = stamp_of(handle_);
}

input_file::~input_file() {
  ::close(handle_);
}

std::size_t input_file::read(std::span<char> room) {
  const auto got = uninterrupted([&] { return ::read(handle_, room.data(), room.size()); });
  if (got < 0) fail("read", path_);
  return static_cast<std::size_t>(got);
}

bool input_file::has_changed() const {
  return stamp_of(handle_) != stamp_;
}

std::vector<fs::path> list_files(const fs::path& folder) {
  std::vector<fs::path> files;
  try {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      // A broken link stays in the list, and fails when it is read.
      std::error_code unknown;
      if (entry.is_regular_file(unknown) || unknown) files.push_back(entry.path());
    }
  } catch (const fs::filesystem_error& failure) {
    fail("list the folder", folder, failure.code().value());
  }
  return files;
}

std::string unique_token() {
  std::uint64_t number = 0;
  if (::getentropy(&number, sizeof number) != 0) fail("get", "a random number");
  return std::to_string(number);
}

std::string read_small_file(const fs::path& file) {
  input_file source(file);
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() <= max_small_file) {
    const std::size_t got = source.read(buffer);
    if (got == 0) return bytes;
    bytes.append(buffer.data(), got);
  }
  throw error(errc::file, "cannot read " + file.string() + ": it is larger than 16 MB");
}

void prepare_process() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace tm1flow::os
