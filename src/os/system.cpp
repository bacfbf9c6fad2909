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
  std::uint64_t number = 0;
  if (::getentropy(&number, sizeof number) != 0) fail("name a file in", directory);
  return directory / (".tm1flow-" + std::to_string(number) + ".part");
}

int create(const fs::path& path, mode_t mode) {
  return ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

void write_all(int handle, std::span<const std::byte> bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const auto written = uninterrupted([&] { return ::write(handle, bytes.data(), bytes.size()); });
    if (written < 0) fail("write", path);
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
  write_all(handle_, std::as_bytes(std::span(pending_)), target_);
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
  write_all(handle_, bytes, path_);
  size_ += bytes.size();
  return size_ - bytes.size();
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

std::string read_small_file(const fs::path& file) {
  const open_file source(file, O_RDONLY);
  if (source.handle < 0) fail("read", file);
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() <= max_small_file) {
    const auto got = uninterrupted([&] { return ::read(source.handle, buffer.data(), buffer.size()); });
    if (got < 0) fail("read", file);
    if (got == 0) return bytes;
    bytes.append(buffer.data(), static_cast<std::size_t>(got));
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
