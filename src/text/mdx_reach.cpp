#include "text/mdx_reach.hpp"

#include <algorithm>

#include "text/mdx_tokens.hpp"
#include "text/names.hpp"

namespace tm1flow::text {
namespace {

using enum mdx_token::type;

/// Its result holds only members of its arguments, and what is below them.
bool only_narrows(const mdx_token& function) {
  return function.is_any({"descendants", "tm1drilldownmember", "drilldownmember", "drilldownlevel",
                          "tm1filterbylevel", "tm1filterbypattern", "crossjoin", "union", "except",
                          "intersect", "distinct", "head", "tail", "hierarchize", "tm1sort",
                          "tm1sortbyindex"});
}

bool is_clause_word(const mdx_token& token) {
  return token.is_any({"select", "non", "empty", "on", "columns", "rows", "from", "where"});
}

bool goes_by_structure(const mdx_token& token) {
  return only_narrows(token) || is_clause_word(token) || (token.text[0] >= '0' && token.text[0] <= '9') ||
         token.is_any({"members", "allmembers", "children", "leaves", "tm1subsetall", "all", "recursive",
                       "asc", "desc", "dimension", "properties", "member_name"});
}

class confinement {
 public:
  confinement(std::string_view mdx, std::string_view dimension, std::string_view element)
      : tokens_(mdx), dimension_(dimension), element_(element) {}

  std::optional<std::string> column() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (!accept(i)) return std::nullopt;
    }
    return column_;
  }

 private:
  bool accept(std::size_t i) {
    const mdx_token token = tokens_[i];
    const mdx_token before = tokens_[i - 1];
    if (token.is("(")) {
      narrowing_.push_back(before.kind != word || is_clause_word(before) || only_narrows(before));
    } else if (token.is(")") && !narrowing_.empty()) {
      narrowing_.pop_back();
    }
    // A string may hold MDX, or name a subset.
    if (token.is("with") || (token.kind == string && token.text.find('[') != std::string_view::npos)) {
      return false;
    }
    if (token.kind == symbol || before.is_any({".", "from", "&"})) return true;
    if (token.kind != string && same_name(token.name(), dimension_)) return accept_member(i);
    // An unqualified member may be of any dimension.
    return token.kind != name || tokens_[i + 1].is(".") ||
           tokens_[i - 2].is_any({"tm1subsetall", "tm1subsettoset"});
  }

  bool accept_member(std::size_t first) {
    std::size_t last = first;
    while (tokens_[last + 1].is(".") && tokens_[last + 2].kind == name) last += 2;
    if (last == first || last > first + 4 || tokens_[last].name() != element_) return false;
    const std::string column = column_name(tokens_[first].name(), tokens_[last - 2].name());
    if (tokens_[last + 1].is(".") && tokens_[last + 2].is_any({"children", "leaves"})) last += 2;
    if (tokens_[first - 1].is(":") || tokens_[last + 1].is_any({".", ":"})) return false;
    if (std::ranges::count(narrowing_, false) > 0 || (column_ && !same_name(*column_, column))) return false;
    column_ = column;
    return true;
  }

  mdx_tokens tokens_;
  std::string_view dimension_;
  std::string_view element_;
  /// For each open parenthesis.
  std::vector<bool> narrowing_;
  std::optional<std::string> column_;
};

}  // namespace

std::optional<std::string> column_confined_to(std::string_view mdx, std::string_view dimension,
                                              std::string_view element) {
  return confinement(mdx, dimension, element).column();
}

bool may_look_at_other_cells(std::string_view mdx) {
  const mdx_tokens tokens(mdx);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind == word && !tokens[i - 1].is("from") && !goes_by_structure(tokens[i])) return true;
  }
  return false;
}

bool mentions(std::string_view mdx, std::string_view name) {
  const std::string wanted = fold(name);
  return std::ranges::any_of(mdx_tokens(mdx), [&](const mdx_token& token) {
    if (token.kind == string) return fold(token.text).find(wanted) != std::string::npos;
    return token.kind != symbol && fold(token.name()) == wanted;
  });
}

}  // namespace tm1flow::text
