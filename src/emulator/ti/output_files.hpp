#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "emulator/common/utf8.hpp"
#include "emulator/ti/host.hpp"

namespace tm1flow::emulator::ti {

/// How a server reads and writes text unless it is told otherwise.
inline charset default_charset(const options& settings) {
  return settings.version == product_version::v11 ? charset::windows_1252 : charset::utf8;
}

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The files that one process writes. They appear when it ends, whether or not it commits.
class output_files {
 public:
  explicit output_files(const ti::host& host) : host_(host) {}

  /// Has no effect after the first line.
  void set_charset(std::string_view name, charset set);
  void write_line(std::string_view name, std::string_view line);
  void discard(std::string_view name) { files_.erase(text::fold(name)); }
  void close();

 private:
  struct output {
    std::optional<charset> set;
    std::string bytes;
  };

  const ti::host& host_;
  /// By folded name.
  std::map<std::string, std::pair<std::string, output>> files_;
};

}  // namespace tm1flow::emulator::ti
