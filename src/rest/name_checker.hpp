#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "rest/metadata.hpp"
#include "text/mdx_members.hpp"

namespace tm1flow::rest {

/// Proves that the members which MDX names exist. A server may leave a misspelt one out without a word, and
/// an export would then replace good data with too little. Each name is proven once.
class name_checker {
 public:
  explicit name_checker(service tm1) : tm1_(tm1) {}

  /// The members of `mdx` that are not among the result's own, which prove themselves. Any thread may call
  /// this.
  static std::vector<text::named_member> absent_from(const cell_layout& result, std::string_view mdx);

  /// Asks the server. Throws `errc::unknown_name`.
  awaitable<void> check(std::vector<text::named_member> members, std::stop_token stop);

 private:
  using members_view = std::span<const text::named_member>;

  awaitable<void> prove(members_view members, std::stop_token stop);
  awaitable<void> prove_set(members_view members, std::stop_token stop);
  awaitable<void> release(members_view members);

  service tm1_;
  std::set<std::string> proven_;
  std::set<std::string> being_checked_;
  async::wait_list check_ended_;
};

}  // namespace tm1flow::rest
