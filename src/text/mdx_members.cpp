#include "text/mdx_members.hpp"

#include <set>

#include "text/mdx_tokens.hpp"
#include "text/names.hpp"

namespace tm1flow::text {
namespace {

using enum mdx_token::type;

bool starts_with_no_set(const mdx_token& function) {
  return function.is_any({"tm1subsetall", "tm1subsettoset", "iif", "periodstodate", "openingperiod",
                          "closingperiod", "parallelperiod", "strtomember", "strtoset"});
}

bool takes_only_sets(const mdx_token& function) {
  return function.is_any({"crossjoin", "nonemptycrossjoin", "union", "intersect", "except", "drilldownmember",
                          "tm1drilldownmember"});
}

bool needs_a_member(const mdx_token& method) {
  return method.is_any({"children", "parent", "firstchild", "lastchild", "siblings", "firstsibling",
                        "lastsibling", "nextmember", "prevmember", "lag", "lead", "ancestors"});
}

class member_finder {
 public:
  explicit member_finder(std::string_view mdx) : tokens_(mdx) {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const bool defines = tokens_[i - 1].is_any({"member", "set"}) && tokens_[i].kind == word;
      if (defines || (tokens_[i].kind == name && !tokens_[i - 1].is("."))) {
        i = read_path(i);
      } else {
        track_scope(i);
      }
    }
    std::erase_if(found, [&](const named_member& member) {
      const std::string element = fold(member.element);
      return defined_.contains({fold(member.dimension), element}) || defined_.contains({"", element});
    });
  }

  std::vector<named_member> found;

 private:
  /// Whether a name in a bracket is sure to be a member or set. In a value expression it may be an attribute.
  struct scope {
    bool sure;
    bool sure_after_comma;
    bool is_tuple = false;
  };

  scope parenthesis_after(const mdx_token& before) const {
    if (before.is(".")) return {true, true};  // [cube].(tuple)
    const bool outside = scopes_.back().sure;
    if (before.kind != word || before.is_any({"select", "empty", "where", "as"})) {
      return {outside, true, true};
    }
    if (before.is_any({"descendants", "ancestor", "ancestors", "ascendants"})) return {true, false};
    return {outside && !starts_with_no_set(before), outside && takes_only_sets(before)};
  }

  void track_scope(std::size_t i) {
    const mdx_token token = tokens_[i];
    scope& current = scopes_.back();
    if (token.is("{")) {
      scopes_.push_back({true, true});
    } else if (token.is("(")) {
      scopes_.push_back(parenthesis_after(tokens_[i - 1]));
    } else if (token.is_any({"}", ")"}) && scopes_.size() > 1) {
      scopes_.pop_back();
    } else if (token.is(",")) {
      current.sure = current.sure_after_comma;
    } else if (token.is_any({"with", "member", "set", "select"})) {
      current.sure = current.sure_after_comma = token.is_any({"set", "select"});
    } else if (token.is_any({"properties", "tm1ignore_badtuples", "on"}) && !tokens_[i - 1].is(".")) {
      exempt_ = !token.is("on");
    }
  }

  // Returns the path's last token.
  std::size_t read_path(std::size_t first) {
    const bool defines = tokens_[first - 1].is_any({"member", "set"});
    std::vector<std::string> parts{tokens_[first].name()};
    std::size_t last = first;
    while (tokens_[last + 1].is(".")) {
      const std::size_t next = last + (tokens_[last + 2].is("&") ? 3 : 2);
      if (tokens_[next].kind != name && !defines) break;
      last = next;
      parts.push_back(tokens_[last].name());
    }
    if (defines) {
      defined_.emplace(parts.size() > 1 ? fold(parts.front()) : "", fold(parts.back()));
    } else if (parts.size() > 1 && !exempt_ && must_be_member(first, last)) {
      const std::string_view end = tokens_[last].text;
      found.push_back({parts[0], parts[parts.size() > 2 ? 1 : 0], parts.back(),
                       std::string(tokens_[first].text.data(), end.data() + end.size())});
    }
    return last;
  }

  bool must_be_member(std::size_t first, std::size_t last) const {
    const mdx_token after = tokens_[last + 1];
    if (after.is(".")) return needs_a_member(tokens_[last + 2]);
    const scope& current = scopes_.back();
    return current.sure || (current.is_tuple && after.is(",")) || after.is(":") || tokens_[first - 1].is(":");
  }

  mdx_tokens tokens_;
  std::vector<scope> scopes_{{true, true}};
  /// Until the end of the axis.
  bool exempt_ = false;
  std::set<std::pair<std::string, std::string>> defined_;
};

}  // namespace

std::vector<named_member> named_members(std::string_view mdx) {
  return member_finder(mdx).found;
}

}  // namespace tm1flow::text
