#include "text/mdx_outline.hpp"

#include <algorithm>
#include <initializer_list>
#include <ranges>
#include <set>

#include "text/mdx_tokens.hpp"
#include "text/names.hpp"

namespace tm1flow::text {
namespace {

using enum mdx_token::type;

/// Tokens that can be looked at past either end.
class token_list {
 public:
  explicit token_list(std::string_view mdx) : tokens_(tokenize_mdx(mdx)) {}
  std::size_t size() const { return tokens_.size(); }
  mdx_token operator[](std::size_t i) const { return i < tokens_.size() ? tokens_[i] : mdx_token{}; }

 private:
  std::vector<mdx_token> tokens_;
};

bool is_any(const mdx_token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view one) { return token.is(one); });
}

class member_finder {
 public:
  explicit member_finder(std::string_view mdx) : tokens_(mdx) {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].kind == name && !tokens_[i - 1].is(".")) {
        i = read_path(i);
      } else {
        track_scope(i);
      }
    }
    std::erase_if(found,
                  [&](const named_member& member) { return calculated_.contains(fold(member.element)); });
  }

  std::vector<named_member> found;

 private:
  struct scope {
    bool lists_members;
    /// In a value expression, `([d].[x])` may be an attribute.
    bool in_expression;
  };

  void track_scope(std::size_t i) {
    const mdx_token token = tokens_[i];
    const mdx_token before = tokens_[i - 1];
    const bool in_expression = scopes_.back().in_expression;
    if (token.is("{")) {
      scopes_.push_back({true, in_expression});
    } else if (token.is("(")) {
      const bool call = before.kind == word && !is_any(before, {"select", "empty", "where"});
      const bool tuple = before.is(".") || (!call && !in_expression);
      scopes_.push_back({tuple, in_expression || is_any(before, {"filter", "order", "iif"})});
    } else if (is_any(token, {"}", ")"}) && scopes_.size() > 1) {
      scopes_.pop_back();
    } else if (is_any(token, {"with", "select"})) {
      scopes_.back().in_expression = token.is("with");
    }
  }

  // Returns the path's last token.
  std::size_t read_path(std::size_t first) {
    std::vector<std::string> parts{tokens_[first].name()};
    std::size_t last = first;
    while (tokens_[last + 1].is(".")) {
      const std::size_t next = last + (tokens_[last + 2].is("&") ? 3 : 2);
      if (tokens_[next].kind != name) break;
      last = next;
      parts.push_back(tokens_[last].name());
    }
    if (tokens_[first - 1].is("member")) {
      calculated_.insert(fold(parts.back()));
    } else if (parts.size() > 1 && must_be_member(first, last)) {
      const std::string_view end = tokens_[last].text;
      found.push_back({parts[0], parts[parts.size() > 2 ? 1 : 0], parts.back(),
                       std::string(tokens_[first].text.data(), end.data() + end.size())});
    }
    return last;
  }

  bool must_be_member(std::size_t first, std::size_t last) const {
    const mdx_token before = tokens_[first - 1];
    const mdx_token after = tokens_[last + 1];
    if (after.is(".")) {
      return is_any(tokens_[last + 2],
                    {"children", "parent", "firstchild", "lastchild", "siblings", "firstsibling",
                     "lastsibling", "nextmember", "prevmember", "lag", "lead", "ancestors"});
    }
    if (is_any(before, {":", "where", "select", "empty"}) || after.is(":")) return true;
    if (before.is("(") &&
        is_any(tokens_[first - 2], {"descendants", "ancestor", "ancestors", "ascendants"})) {
      return true;
    }
    return scopes_.back().lists_members && is_any(before, {"{", "(", ","}) && is_any(after, {"}", ")", ","});
  }

  token_list tokens_;
  std::vector<scope> scopes_{{false, false}};
  std::set<std::string> calculated_;
};

}  // namespace

mdx_outline outline_mdx(std::string_view mdx) {
  const token_list tokens(mdx);
  mdx_outline outline;
  outline.has_with_clause = tokens[0].is("with");
  int depth = 0;
  bool in_axes = false;
  bool after_on = false;  // Before ON, a comma separates DIMENSION PROPERTIES.
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const mdx_token token = tokens[i];
    const mdx_token next = tokens[i + 1];
    depth += static_cast<int>(is_any(token, {"(", "{"})) - static_cast<int>(is_any(token, {")", "}"}));
    if (token.is("from")) {
      in_axes = false;
      if (next.kind == name || next.kind == word) outline.cube = next.name();
    } else if (depth == 0 && (token.is("select") || (in_axes && after_on && token.is(",")))) {
      in_axes = true;
      after_on = false;
      if (!next.text.empty() && !is_any(next, {"non", "from"})) {
        outline.unsuppressed_axes.push_back(static_cast<std::size_t>(next.text.data() - mdx.data()));
      }
    } else if (depth == 0 && in_axes && token.is("on")) {
      after_on = true;
      ++outline.axes;
    }
  }
  return outline;
}

std::string with_non_empty(std::string mdx, const mdx_outline& outline) {
  for (const std::size_t axis : std::views::reverse(outline.unsuppressed_axes)) {
    mdx.insert(axis, " NON EMPTY ");
  }
  return mdx;
}

std::string first_dimension(std::string_view set) {
  const auto tokens = tokenize_mdx(set);
  const auto first = std::ranges::find(tokens, name, &mdx_token::kind);
  return first == tokens.end() ? std::string() : first->name();
}

std::vector<named_member> named_members(std::string_view mdx) {
  return member_finder(mdx).found;
}

}  // namespace tm1flow::text
