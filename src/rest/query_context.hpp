#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "rest/cell_locator.hpp"
#include "rest/model_cache.hpp"
#include "rest/name_checker.hpp"
#include "text/mdx_outline.hpp"

namespace tm1flow::rest {

/// What the queries of one job share, so that each fact about the model is fetched once.
class query_context {
 public:
  /// `options` must outlive it.
  query_context(service tm1, const query_options& options);

  service tm1() const { return tm1_; }
  const query_options& options() const { return options_; }
  name_checker& names() { return names_; }
  model_cache& model() { return *model_; }
  /// `other` is of the same client.
  void share_model_of(const query_context& other) { model_ = other.model_; }

  /// Call it before the first query.
  awaitable<void> load_aliases(std::stop_token stop);
  const alias_tables& aliases() const { return aliases_; }

  /// Whether `skip_zeros` makes NON EMPTY a pure saving for the server.
  awaitable<bool> may_suppress_empty(const text::mdx_outline& outline, std::stop_token stop);
  /// `mdx` with NON EMPTY added if so.
  awaitable<std::string> suppress_empty(std::string mdx, const text::mdx_outline& outline,
                                        std::stop_token stop);

 private:
  service tm1_;
  const query_options& options_;
  name_checker names_;
  std::shared_ptr<model_cache> model_;
  alias_tables aliases_;
  async::semaphore asking_about_cube_{1};
  std::map<std::string, bool> may_suppress_;
};

}  // namespace tm1flow::rest
