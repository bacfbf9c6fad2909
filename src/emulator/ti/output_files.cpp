#include "emulator/ti/output_files.hpp"

#include "emulator/common/refusal.hpp"

namespace tm1flow::emulator::ti {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 30U;

}  // namespace

void output_files::set_charset(std::string_view name, charset set) {
  output& file = files_[text::fold(name)].second;
  if (file.bytes.empty()) file.set = set;
}

void output_files::write_line(std::string_view name, std::string_view line) {
  auto& [path, file] = files_[text::fold(name)];
  if (file.bytes.empty()) {
    path = host_.files.path_for_process(name);
    const auto before = host_.files.find(path);
    const auto folder = host_.files.find(path.substr(0, path.rfind('/')));
    const bool is_public = path.starts_with(host_.files.public_folder());
    if ((before && !before->content) || (is_public && (!folder || folder->content))) {
      throw bad_request("Unable to open output file " + in_quotes(name));
    }
    if (before && host_.appends_output) file.bytes = *before->content;
    if (file.bytes.empty() && file.set == charset::utf8) file.bytes = byte_order_mark;
  }
  if (file.bytes.size() > max_file_bytes) throw bad_request("The output file is too large");
  file.bytes.append(from_utf8(line, file.set.value_or(default_charset(host_.settings)))).append("\r\n");
}

void output_files::close() {
  for (auto& [key, entry] : std::exchange(files_, {})) {
    std::string& bytes = entry.second.bytes;
    if (!bytes.empty()) {
      host_.files.write({entry.first, std::make_shared<const std::string>(std::move(bytes))});
    }
  }
}

}  // namespace tm1flow::emulator::ti
