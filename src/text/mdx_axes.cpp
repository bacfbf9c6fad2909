#include "text/mdx_axes.hpp"

#include <ranges>

#include "text/mdx_tokens.hpp"

namespace tm1flow::text {
namespace {

/// Offsets in the query.
struct axis_text {
  std::size_t non_empty = 0;
  std::size_t non_empty_end = 0;
  std::size_t set = 0;
  std::size_t set_end = 0;
  std::size_t on = 0;
  /// Of each `*`, if the set is a plain crossjoin.
  std::vector<std::size_t> joins;
};

class axis_finder {
 public:
  explicit axis_finder(std::string_view mdx) : mdx_(mdx), tokens_(mdx) {
    while (!at_end() && !tokens_[next_].is("select")) skip();
    while (!at_end() && !tokens_[++next_].is("from")) {
      read_axis();
      while (!at_end() && !tokens_[next_].is_any({",", "from"})) skip();
      if (tokens_[next_].is("from")) break;
    }
  }

  std::vector<axis_text> axes;

 private:
  bool at_end() const { return next_ >= tokens_.size(); }
  std::size_t offset() const {
    return at_end() ? mdx_.size() : static_cast<std::size_t>(tokens_[next_].text.data() - mdx_.data());
  }

  /// One token, or a bracket with all that it holds.
  void skip() {
    int depth = 0;
    do {
      depth += int{tokens_[next_].is_any({"(", "{"})} - int{tokens_[next_].is_any({")", "}"})};
      ++next_;
    } while (depth > 0 && !at_end());
  }

  void read_axis() {
    axis_text& axis = axes.emplace_back();
    axis.non_empty = offset();
    if (tokens_[next_].is("non")) next_ += 2;
    axis.non_empty_end = offset();
    if (tokens_[next_].is("tm1ignore_badtuples")) ++next_;
    axis.set = offset();
    bool is_plain = true;
    const auto ends_set = [&] {
      return tokens_[next_].is_any({"dimension", "properties", "on"}) && !tokens_[next_ - 1].is(".");
    };
    for (; !at_end() && !ends_set(); skip()) {
      if (tokens_[next_].is("*")) axis.joins.push_back(offset());
      is_plain = is_plain && !tokens_[next_].is_any({"+", "-"});
    }
    if (!is_plain) axis.joins.clear();
    axis.set_end = offset();
    while (!at_end() && !tokens_[next_].is("on")) skip();
    axis.on = offset();
  }

  std::string_view mdx_;
  mdx_tokens tokens_;
  std::size_t next_ = 0;
};

}  // namespace

// Factor by factor, since a server may build a whole crossjoin before it takes its head.
std::string with_first_tuples_only(std::string_view mdx) {
  const axis_finder found(mdx);
  std::string changed(mdx);
  for (const axis_text& axis : std::views::reverse(found.axes)) {
    changed.insert(axis.set_end, "},1) ");
    for (const std::size_t join : std::views::reverse(axis.joins)) {
      changed.replace(join, 1, "},1) * Head({");
    }
    changed.insert(axis.set, " Head({");
    changed.erase(axis.non_empty, axis.non_empty_end - axis.non_empty);
  }
  return changed;
}

std::string without_properties(std::string_view mdx) {
  const axis_finder found(mdx);
  std::string changed(mdx);
  for (const axis_text& axis : std::views::reverse(found.axes)) {
    changed.replace(axis.set_end, axis.on - axis.set_end, " ");
  }
  return changed;
}

}  // namespace tm1flow::text
