#include "emulator/odata/url.hpp"

#include <algorithm>

#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "emulator/common/scanner.hpp"

namespace tm1flow::emulator::odata {
namespace {

using kind = filter_expression::kind;

constexpr dialect url_dialect{.word_characters = "$.!"};
constexpr std::pair<const char*, kind> comparisons[] = {{"eq", kind::eq}, {"ne", kind::ne}, {"lt", kind::lt},
                                                        {"le", kind::le}, {"gt", kind::gt}, {"ge", kind::ge}};

boost::urls::encoding_opts literal_plus() {
  boost::urls::encoding_opts plain;
  plain.space_as_plus = false;
  return plain;
}

std::string decoded(std::string_view encoded) {
  const auto checked = boost::urls::make_pct_string_view(encoded);
  if (!checked) throw bad_request("The URL has a '%' that starts no valid escape.");
  return checked->decode(literal_plus());
}

key read_key(scanner& in) {
  key result;
  if (in.accept(')')) return result;
  do {
    std::string label;
    if (!in.peek_word().empty()) {
      label = in.word();
      in.expect('=');
    }
    result.parts.emplace_back(label, in.peek() == '\'' ? in.quoted('\'', '\'') : std::to_string(in.count()));
  } while (in.accept(','));
  in.expect(')');
  return result;
}

class option_parser {
 public:
  explicit option_parser(std::string_view text) : in_(text, url_dialect) {}

  void whole_option(query_options& into) {
    option(into, 0);
    in_.expect_end();
  }

 private:
  void option(query_options& into, std::size_t depth) {
    scanner::limit_depth(depth);
    const std::string_view written = in_.word();
    const std::string_view name = written.substr(written.starts_with('$') ? 1 : 0);
    if (name == "count" && in_.at_end()) return static_cast<void>(into.count = true);
    in_.expect('=');
    if (name == "select") {
      do {
        into.select.push_back(path());
      } while (in_.accept(','));
    } else if (name == "expand") {
      do {
        expansion(into, depth);
      } while (in_.accept(','));
    } else if (name == "filter") {
      into.filter = disjunction(0);
    } else if (name == "orderby") {
      do {
        filter_expression by = operand(0);
        into.order.emplace_back(std::move(by), !in_.accept_word("asc") && in_.accept_word("desc"));
      } while (in_.accept(','));
    } else if (name == "top" || name == "skip") {
      (name == "top" ? into.top : into.skip) = in_.count();
    } else if (name == "count") {
      into.count = in_.accept_word("true");
      if (!into.count) in_.expect_word("false");
    } else {
      throw not_implemented("The query option " + in_quotes(written));
    }
  }

  property_path path() {
    property_path result;
    do {
      result.emplace_back(in_.accept('*') ? "*" : in_.word());
    } while (in_.accept('/'));
    return result;
  }

  /// `A/B(options)` is taken as `A($expand=B(options))`, and joins any other item for `A`.
  void expansion(query_options& owner, std::size_t depth) {
    constexpr std::string_view type_prefix = "tm1.";
    query_options* target = &owner;
    std::string cast;
    for (const std::string& name : path()) {
      scanner::limit_depth(++depth);
      if (name.starts_with(type_prefix)) {
        cast = name.substr(type_prefix.size());
        continue;
      }
      const auto known = std::ranges::find(target->expand, name, &query_options::name);
      target = known != target->expand.end() ? &*known : &target->expand.emplace_back();
      target->name = name;
      target->cast = std::exchange(cast, {});
    }
    if (!in_.accept('(')) return;
    do {
      option(*target, depth);
    } while (in_.accept(';'));
    in_.expect(')');
  }

  filter_expression chain(kind what, const char* keyword,
                          filter_expression (option_parser::*next)(std::size_t), std::size_t depth) {
    filter_expression result{what};
    do {
      result.operands.push_back((this->*next)(depth));
    } while (in_.accept_word(keyword));
    if (result.operands.size() == 1) return std::move(result.operands.front());
    return result;
  }

  filter_expression disjunction(std::size_t depth) {
    return chain(kind::any, "or", &option_parser::conjunction, depth);
  }
  filter_expression conjunction(std::size_t depth) {
    return chain(kind::all, "and", &option_parser::comparison, depth);
  }

  filter_expression comparison(std::size_t depth) {
    filter_expression left = operand(depth);
    for (const auto& [keyword, what] : comparisons) {
      if (!in_.accept_word(keyword)) continue;
      filter_expression result{what};
      result.operands.push_back(std::move(left));
      result.operands.push_back(operand(depth));
      return result;
    }
    return left;
  }

  filter_expression operand(std::size_t depth) {
    scanner::limit_depth(depth);
    if (in_.accept_word("not")) {
      filter_expression result{kind::negation};
      result.operands.push_back(operand(depth + 1));
      return result;
    }
    if (in_.accept('(')) {
      filter_expression inner = disjunction(depth + 1);
      in_.expect(')');
      return inner;
    }
    if (in_.peek() == '\'') return {kind::literal, in_.quoted('\'', '\'')};
    if (in_.accept_word("null")) return {kind::literal};
    if (in_.accept_word("true")) return {kind::literal, true};
    if (in_.accept_word("false")) return {kind::literal, false};
    const bool negative = in_.accept('-');
    if (const auto number = in_.number()) return {kind::literal, negative ? -*number : *number};
    if (negative) in_.fail();
    filter_expression result{.what = kind::property, .path = path()};
    if (!in_.accept('(')) return result;
    if (result.path.size() != 1) {
      throw not_implemented("The $filter function " + in_quotes(result.path.back()));
    }
    result.what = kind::function;
    do {
      result.operands.push_back(disjunction(depth + 1));
    } while (in_.accept(','));
    in_.expect(')');
    return result;
  }

  scanner in_;
};

}  // namespace

std::vector<segment> parse_path(std::string_view path) {
  const std::string text = decoded(path);
  scanner in(text, url_dialect);
  std::vector<segment> result;
  do {
    result.push_back({std::string(in.word()), std::nullopt});
    if (in.accept('(')) result.back().key = read_key(in);
  } while (in.accept('/') && !in.at_end());
  in.expect_end();
  return result;
}

query_options parse_query(std::string_view query) {
  query_options result;
  while (!query.empty()) {
    const std::string_view option = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(option.size() + 1, query.size()));
    const std::string text = decoded(option);
    const std::string name = text.substr(0, text.find('=') + 1);
    if (name == "!sandbox=" || name == "!ChangeSet=") {
      (name == "!sandbox=" ? result.sandbox : result.change_set) = text.substr(name.size());
    } else if (!text.empty()) {
      option_parser(text).whole_option(result);
    }
  }
  return result;
}

std::string entity_url(std::string_view collection, std::string_view name) {
  std::string doubled;
  for (const char c : name) doubled.append(c == '\'' ? 2 : 1, c);
  return std::string(collection) + "('" +
         boost::urls::encode(doubled, boost::urls::unreserved_chars, literal_plus()) + "')";
}

}  // namespace tm1flow::emulator::odata
