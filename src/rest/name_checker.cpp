#include "rest/name_checker.hpp"

#include <algorithm>
#include <map>
#include <stop_token>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::rest {
namespace {

// Folded names hold no spaces.
std::string hierarchy_key(std::string_view dimension, std::string_view hierarchy) {
  return text::fold(dimension) + ' ' + text::fold(hierarchy) + ' ';
}

std::string key_of(const text::named_member& member) {
  return hierarchy_key(member.dimension, member.hierarchy) + text::fold(member.element);
}

// People paste [Region].['US', 'EU'] and [Version].[Actual,Budget] from manuals.
std::string list_hint(const text::named_member& member) {
  if (member.element.find(',') == std::string::npos) return {};
  std::string prefix = text::mdx_name(member.dimension) + '.';
  if (!text::same_name(member.dimension, member.hierarchy)) prefix += text::mdx_name(member.hierarchy) + '.';
  std::vector<std::string> names;
  boost::split(names, member.element, boost::is_any_of(","));
  std::string list;
  for (const std::string& name : names) {
    list += (list.empty() ? "" : ", ") + prefix +
            text::mdx_name(boost::trim_copy_if(name, boost::is_any_of(" '\"")));
  }
  return ". A list of members is written {" + list + '}';
}

}  // namespace

std::vector<text::named_member> name_checker::absent_from(const cell_layout& result, std::string_view mdx) {
  std::map<std::string, text::named_member> wanted;
  for (auto& member : text::named_members(mdx)) wanted.try_emplace(key_of(member), std::move(member));
  wanted.erase(hierarchy_key("Sandboxes", "Sandboxes") + "base");

  for (const column& one : result.columns) {
    const std::string prefix = hierarchy_key(one.dimension, one.hierarchy);
    const auto any_wanted = [&] {
      const auto next = wanted.lower_bound(prefix);
      return next != wanted.end() && next->first.starts_with(prefix);
    };
    for (std::size_t code = 0; code < one.elements.size() && any_wanted(); ++code) {
      wanted.erase(prefix + text::fold(one.elements[code]));
    }
  }
  std::vector<text::named_member> absent;
  absent.reserve(wanted.size());
  for (auto& entry : wanted) absent.push_back(std::move(entry.second));
  return absent;
}

awaitable<void> name_checker::check(std::vector<text::named_member> members, std::stop_token stop) {
  for (;;) {
    std::erase_if(members, [&](const auto& member) { return proven_.contains(key_of(member)); });
    if (members.empty()) co_return;

    std::vector<text::named_member> claimed;
    for (const auto& member : members) {
      if (being_checked_.insert(key_of(member)).second) claimed.push_back(member);
    }
    if (claimed.empty()) {
      co_await check_ended_.wait(stop);
    } else {
      co_await async::finally(prove(claimed, stop), release(claimed));
    }
  }
}

awaitable<void> name_checker::release(members_view members) {
  for (const auto& member : members) being_checked_.erase(key_of(member));
  check_ended_.wake_all();
  co_return;
}

// `absent_from` gives the members of one hierarchy together, and a set can hold only one hierarchy.
awaitable<void> name_checker::prove(members_view members, std::stop_token stop) {
  constexpr std::size_t max_set_size = 500;
  while (!members.empty()) {
    const std::string first = hierarchy_key(members[0].dimension, members[0].hierarchy);
    std::size_t size = 1;
    while (size < std::min(members.size(), max_set_size) && key_of(members[size]).starts_with(first)) ++size;
    co_await prove_set(members.first(size), stop);
    members = members.subspan(size);
  }
}

awaitable<void> name_checker::prove_set(members_view members, std::stop_token stop) {
  // Head makes a subset count as one, like a member.
  std::string set;
  for (const auto& member : members) set += (set.empty() ? "{Head({" : ",Head({") + member.mdx + "},1)";
  std::size_t found = 0;
  std::string refusal;
  try {
    const auto tuples = co_await evaluate_set(tm1_, set + '}', stop);
    found = tuples.size();
  } catch (const error& failure) {
    if (failure.code() != errc::server || (failure.http_status() != 400 && failure.http_status() != 404)) {
      throw;
    }
    refusal = failure.server_text();
  }

  if (found == members.size()) {
    for (const auto& member : members) proven_.insert(key_of(member));
  } else if (members.size() > 1) {
    co_await prove_set(members.first(members.size() / 2), stop);
    co_await prove_set(members.subspan(members.size() / 2), stop);
  } else {
    throw error(errc::unknown_name,
                "the MDX names " + members[0].mdx + ", but the dimension " +
                    text::quote(members[0].dimension) + " has no such member, or this user may not see it" +
                    (refusal.empty() ? "" : ": " + refusal) + list_hint(members[0]),
                0, refusal);
  }
}

}  // namespace tm1flow::rest
