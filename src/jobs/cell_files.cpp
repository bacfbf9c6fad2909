#include "jobs/cell_files.hpp"

#include <algorithm>
#include <array>

#include "text/csv_fields.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"

namespace tm1flow::jobs {
namespace {

std::string fields_of(std::span<const std::string> names) {
  std::string line;
  for (const std::string& name : names) {
    text::append_csv_field(line, name, csv_format());
    line += ',';
  }
  return line;
}

std::string header_of(const model::cube_model& cube) {
  std::vector<std::string> names = cube.dimension_names();
  for (std::string& name : names) name = text::column_name(name, name);
  return fields_of(names) + "Value";
}

std::string row_of(std::span<const std::string> elements, const value& content) {
  std::string line = fields_of(elements);
  text::append_csv_value(line, content, csv_format());
  return line;
}

}  // namespace

std::string rejects_file::line_for(std::span<const std::string> elements, const value& content,
                                   const std::string& reason, const std::string& place) {
  std::string line = row_of(elements, content) + ',' + fields_of(std::array{reason, place});
  line.back() = '\n';
  return line;
}

void rejects_file::create() {
  const std::scoped_lock lock(mutex_);
  if (file_) return;
  // A dimension may have either name.
  const auto unclashing = [&](const std::string& name) {
    return cube_.position_of(name) ? "Reject " + name : name;
  };
  file_.emplace(path_).append(header_of(cube_) + ',' + unclashing("Reason") + ',' + unclashing("Source") +
                              '\n');
}

void rejects_file::add(const stage::spool& lines) {
  if (lines.size() == 0) return;
  create();
  const std::scoped_lock lock(mutex_);
  is_used_ = true;
  std::string piece;
  for (std::uint64_t offset = 0; offset < lines.size(); offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(lines.size() - offset, 1 << 20));
    lines.read_items(offset, std::span(piece));
    file_->append(piece);
  }
  file_->sync();
}

void save_cells(const model::cube_model& cube, const write::unit& cells, const std::filesystem::path& path) {
  os::atomic_file file(path);
  file.write(header_of(cube) + '\n');
  for (stage::merged_cells all = cells.cells(); all.next();) {
    file.write(row_of(cube.names_of(all.ids()), all.content()) + '\n');
  }
  file.commit();
  os::sync_folder(path.parent_path());
}

std::filesystem::path new_file_in(const std::filesystem::path& folder, const model::cube_model& cube) {
  constexpr std::size_t longest_stem = 200;
  const std::string stem = text::file_name_part(cube.name);
  return folder / text::safe_file_name((stem.size() > longest_stem ? "cells" : stem) + '-' +
                                       os::unique_token() + ".csv");
}

}  // namespace tm1flow::jobs
