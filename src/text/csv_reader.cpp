#include "text/csv_reader.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/failure.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::text {
namespace {

constexpr std::size_t first_buffer_size = 128 << 10;
/// After the bytes that were read: a line feed, and room to read a block from there.
constexpr std::size_t padding = 64;
constexpr std::size_t max_record_size = 128 << 20;
constexpr std::size_t max_fields = 100'000;

char most_frequent_delimiter(std::string_view text) {
  constexpr std::string_view candidates = ",;\t|";
  std::array<std::size_t, candidates.size()> counts{};
  bool quoted = false;
  for (const char c : text) {
    if (!quoted && (c == '\n' || c == '\r') && std::ranges::max(counts) > 0) break;
    quoted = quoted != (c == '"');
    if (const std::size_t i = candidates.find(c); !quoted && i != std::string_view::npos) ++counts.at(i);
  }
  return candidates[static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin())];
}

/// Gives the bytes that end a field, one after another. It looks at 64 at once, so that finding one never has
/// to wait for the one before.
class field_ends {
 public:
  field_ends(const char* start, char delimiter) : delimiter_(delimiter) { go_to(start); }

  const char* next() {
    while (found_ == 0) go_to(block_ + padding);
    return block_ + std::countr_zero(std::exchange(found_, found_ & (found_ - 1)));
  }

 private:
  void go_to(const char* start) {
    using bytes = unsigned char __attribute__((vector_size(16)));
    block_ = start;
    found_ = 0;
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < padding; offset += sizeof(bytes)) {
      bytes part;
      std::memcpy(&part, start + offset, sizeof part);
      const auto hits = (part == static_cast<unsigned char>(delimiter_)) | (part == '\n') | (part == '\r');
      const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(hits);
      found_ |= (bit_for_each_byte(halves[0]) | bit_for_each_byte(halves[1]) << 8) << offset;
    }
  }

  static std::uint64_t bit_for_each_byte(std::uint64_t flags) {
    static_assert(std::endian::native == std::endian::little);
    return (flags & 0x8040201008040201) * 0x0101010101010101 >> 56;
  }

  char delimiter_;
  const char* block_ = nullptr;
  std::uint64_t found_ = 0;
};

std::uint32_t line_breaks_in(std::string_view text) {
  std::uint32_t breaks = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    breaks += text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n")) ? 1 : 0;
  }
  return breaks;
}

}  // namespace

struct csv_reader::cursor {
  const char* next;
  const char* end;
  std::uint32_t line_breaks = 0;
};

csv_reader::csv_reader(byte_source read, std::optional<char> delimiter)
    : read_(std::move(read)), buffer_(first_buffer_size + padding, '\0') {
  refill();
  if (end_ == 0) bad_data("the file is empty, and lacks even a header");
  skip_preamble(delimiter);
  while (!next()) {
    if (!refill()) bad_data("the file is blank, and lacks even a header");
  }
  for (const std::string_view name : fields()) header_.emplace_back(trim(name));
}

void csv_reader::skip_preamble(std::optional<char> delimiter) {
  std::string_view start(buffer_.data(), end_);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) fail("it is UTF-16; save it as UTF-8");
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  if (start.substr(0, start.find('\n')).find('\0') != std::string_view::npos) {
    fail("it is not UTF-8 text; save it as CSV in UTF-8");
  }
  if (start.size() > 5 && same_name(start.substr(0, 4), "sep=") && (start[5] == '\r' || start[5] == '\n')) {
    if (!delimiter) delimiter = start[4];
    start.remove_prefix(5);
  }
  delimiter_ = delimiter ? *delimiter : most_frequent_delimiter(start);
  begin_ = end_ - start.size();
}

bool csv_reader::refill() {
  if (at_end_) return false;
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ >= max_record_size) fail("the record is longer than 128 MB. Is a quote not closed?");
  if (end_ > buffer_.size() / 2) buffer_.resize(2 * buffer_.size() - padding);
  while (end_ < buffer_.size() - padding && !at_end_) {
    const std::size_t size = read_(std::span(buffer_).subspan(end_, buffer_.size() - padding - end_));
    end_ += size;
    at_end_ = size == 0;
  }
  // Old Windows programs end a file in Ctrl-Z.
  if (at_end_ && end_ > 0 && buffer_[end_ - 1] == '\x1A') --end_;
  buffer_[end_] = '\n';
  return true;
}

bool csv_reader::next() {
  while (begin_ < end_ && split()) {
    if (std::ranges::any_of(fields(), [](std::string_view field) {
          return !field.empty() && (field.front() > ' ' || !trim(field).empty());
        })) {
      return true;
    }
  }
  return false;
}

void csv_reader::make_room() {
  if (fields_.size() == max_fields) fail("the record has more than 100,000 fields");
  fields_.emplace_back();
}

// False if the record is not all there yet. Nothing is changed until it is.
bool csv_reader::split() {
  cursor at{buffer_.data() + begin_, buffer_.data() + end_};
  line_ = next_line_;
  fields_with_quotes_.clear();
  const char delimiter = delimiter_;
  const char* next = at.next;
  field_ends ends(next, delimiter);
  for (std::size_t count = 0;; ++next) {
    if (count == fields_.size()) make_room();
    if (*next == '"') {
      at.next = next;
      if (!take_quoted(at, count++)) return false;
      next = at.next;
      while (ends.next() != next) {
      }
    } else {
      const char* const begin = std::exchange(next, ends.next());
      fields_[count++] = {begin, next};
    }
    if (*next == delimiter) continue;
    count_ = count;
    break;
  }
  at.next = next;
  if (at.next + 1 >= at.end && !at_end_) return false;
  if (at.next[0] == '\r' && at.next[1] == '\n') ++at.next;
  begin_ = std::min(static_cast<std::size_t>(at.next + 1 - buffer_.data()), end_);
  next_line_ += at.line_breaks + 1;
  if (!fields_with_quotes_.empty()) undouble_quotes();
  return true;
}

bool csv_reader::take_quoted(cursor& at, std::size_t index) {
  const char* const begin = at.next + 1;
  const char* close = begin;
  bool has_breaks = false;
  for (;; ++close) {
    if (close == at.end) {
      if (at_end_) fail("a quote is not closed");
      return false;
    }
    has_breaks = has_breaks || *close == '\n' || *close == '\r';
    if (*close != '"') continue;
    if (close[1] != '"') break;
    if (fields_with_quotes_.empty() || fields_with_quotes_.back() != index) {
      fields_with_quotes_.push_back(index);
    }
    ++close;
  }
  fields_[index] = {begin, close};
  if (has_breaks) at.line_breaks += line_breaks_in(fields_[index]);
  at.next = close + 1;
  while (*at.next == ' ' && delimiter_ != ' ') ++at.next;
  if (*at.next != delimiter_ && *at.next != '\n' && *at.next != '\r') {
    fail("field " + std::to_string(index + 1) +
         " goes on after its closing quote; a quote inside quotes must be doubled");
  }
  return true;
}

void csv_reader::undouble_quotes() {
  for (const std::size_t index : fields_with_quotes_) {
    const std::string_view field = fields_[index];
    char* const begin = buffer_.data() + (field.data() - buffer_.data());
    char* out = begin;
    for (std::size_t i = 0; i < field.size(); ++i) {
      *out++ = field[i];
      if (out[-1] == '"') ++i;
    }
    fields_[index] = {begin, static_cast<std::size_t>(out - begin)};
  }
}

void csv_reader::fail(const std::string& cause) const {
  bad_data("line " + std::to_string(line_) + ": " + cause);
}

}  // namespace tm1flow::text
