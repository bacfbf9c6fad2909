#include <algorithm>
#include <utility>

#include "emulator/common/utf8.hpp"
#include "emulator/mdx/arguments.hpp"
#include "emulator/mdx/tuple_index.hpp"
#include "emulator/mdx/values.hpp"

namespace tm1flow::emulator::mdx {
namespace {

template <class Predicate>
tuple_list keep_if(const tuple_list& source, Predicate keep) {
  tuple_list result{source.columns};
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (keep(source.tuple(i))) result.append(source.tuple(i));
  }
  return result;
}

tuple_list without_repeats(const tuple_list& source) {
  tuple_index seen;
  return keep_if(source, [&](auto tuple) { return seen.insert(tuple); });
}

tuple_list filter_by_level(const arguments& given) {
  std::vector<std::size_t> levels;
  for (std::size_t i = 1; i < given.size(); ++i) levels.push_back(given.count(i));
  return keep_if(given.members(0), [&](auto tuple) {
    return tuple[0].element != nullptr && std::ranges::count(levels, tuple[0].element->level) != 0;
  });
}

tuple_list part_of(const tuple_list& source, std::size_t first, std::size_t count) {
  std::size_t index = 0;
  return keep_if(source, [&](auto /*tuple*/) { return index++ - first < count; });
}

tuple_list head(const arguments& given) {
  return part_of(given.list(0), 0, given.size() > 1 ? given.count(1) : 1);
}

tuple_list tail(const arguments& given) {
  const tuple_list source = given.list(0);
  const std::size_t count = std::min(given.size() > 1 ? given.count(1) : 1, source.size());
  return part_of(source, source.size() - count, count);
}

tuple_list subset(const arguments& given) {
  const tuple_list source = given.list(0);
  return part_of(source, given.count(1), given.size() > 2 ? given.count(2) : source.size());
}

tuple_list item(const arguments& given) {
  return part_of(given.list(0), given.count(1), 1);
}

tuple_list distinct(const arguments& given) {
  return without_repeats(given.list(0));
}

tuple_list set_union(const arguments& given) {
  tuple_list result = given.list(0);
  result.append_list(given.list(1));
  return given.flag(2, "ALL") ? result : without_repeats(result);
}

/// The tuples of the first set that are, or are not, in the second.
template <bool Shared>
tuple_list compare_sets(const arguments& given) {
  tuple_list source = given.list(0);
  const tuple_list other = given.list(1);
  source.match_columns(other);
  const tuple_index index(other);
  const tuple_list result = keep_if(source, [&](auto tuple) { return index.contains(tuple) == Shared; });
  return given.flag(2, "ALL") ? result : without_repeats(result);
}

tuple_list filter(const arguments& given) {
  const tuple_list source = given.list(0);
  value_reader values(given.names());
  return keep_if(source, [&](auto tuple) { return is_true(values.at(source.columns, tuple, given.at(1))); });
}

/// `*` stands for any text and `?` for one character.
bool matches(std::string_view text, std::string_view pattern) {
  const auto after_character = [&](std::size_t i) {
    return i + std::max<std::size_t>(byte_offset(text.substr(i), 1), 1);
  };
  std::size_t t = 0;
  std::size_t p = 0;
  std::optional<std::pair<std::size_t, std::size_t>> after_star;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = {t, ++p};
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
      t = pattern[p++] == '?' ? after_character(t) : t + 1;
    } else if (after_star) {
      t = after_star->first = after_character(after_star->first);
      p = after_star->second;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

tuple_list filter_by_pattern(const arguments& given) {
  const tuple_list source = given.members(0);
  const std::string pattern = text::fold(given.text(1));
  return keep_if(source, [&](auto tuple) {
    if (given.size() == 2) return matches(text::fold(*tuple[0].name), pattern);
    const auto content = property_of(given.names().objects(), *source.columns[0], tuple[0], given.text(2));
    return matches(text::fold(as_text(content)), pattern);
  });
}

/// Whether the optional argument `i` asks for descending order.
bool descends(const arguments& given, std::size_t i) {
  if (given.is_word(i, "DESC") || given.is_word(i, "BDESC")) return true;
  if (i < given.size() && !given.is_word(i, "ASC") && !given.is_word(i, "BASC")) {
    throw given.wrong("ASC or DESC");
  }
  return false;
}

tuple_list sorted(const tuple_list& source, bool descending,
                  const std::function<model::scalar(std::span<const member>)>& key_of) {
  std::vector<model::scalar> keys;
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < source.size(); ++i) {
    keys.push_back(comparable(key_of(source.tuple(i))));
    order.push_back(i);
  }
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return descending ? keys[b] < keys[a] : keys[a] < keys[b];
  });
  tuple_list result{source.columns};
  for (const std::size_t i : order) result.append(source.tuple(i));
  return result;
}

tuple_list sort_by_name(const arguments& given) {
  return sorted(given.members(0), descends(given, 1), [](auto tuple) { return *tuple[0].name; });
}

tuple_list sort_by_index(const arguments& given) {
  return sorted(given.members(0), descends(given, 1), [](auto tuple) {
    return tuple[0].element != nullptr ? static_cast<double>(tuple[0].element->index) : 0.0;
  });
}

tuple_list order(const arguments& given) {
  if (!given.is_word(2, "BASC") && !given.is_word(2, "BDESC")) {
    throw not_implemented("Order without BASC or BDESC");
  }
  const tuple_list source = given.list(0);
  value_reader values(given.names());
  return sorted(source, descends(given, 2),
                [&](auto tuple) { return values.at(source.columns, tuple, given.at(1)); });
}

tuple_list from_text(const arguments& given) {
  return evaluate_text(as_text(value_reader(given.names()).of(given.at(0))), given.names());
}

constexpr std::size_t any_number = 1000;
constexpr set_function functions[] = {{"+", 2, 2, set_union},
                                      {"-", 2, 2, compare_sets<false>},
                                      {"distinct", 1, 1, distinct},
                                      {"except", 2, 3, compare_sets<false>},
                                      {"filter", 2, 2, filter},
                                      {"head", 1, 2, head},
                                      {"intersect", 2, 3, compare_sets<true>},
                                      {"item", 2, 2, item},
                                      {"order", 2, 3, order},
                                      {"strtomember", 1, 1, from_text},
                                      {"strtoset", 1, 1, from_text},
                                      {"subset", 2, 3, subset},
                                      {"tail", 1, 2, tail},
                                      {"tm1filterbylevel", 2, any_number, filter_by_level},
                                      {"tm1filterbypattern", 2, 3, filter_by_pattern},
                                      {"tm1sort", 2, 2, sort_by_name},
                                      {"tm1sortbyindex", 2, 2, sort_by_index},
                                      {"union", 2, 3, set_union}};

}  // namespace

std::span<const set_function> list_functions() {
  return functions;
}

}  // namespace tm1flow::emulator::mdx
