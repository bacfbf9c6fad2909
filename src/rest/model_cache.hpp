#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "model/cube_model.hpp"
#include "rest/metadata.hpp"

namespace tm1flow::rest {

/// What a process that uses files must know of its server.
struct file_support {
  /// Version 12 has other folders and names, and takes uploads in parts.
  bool is_v12 = false;
  bool has_sandboxes = true;
};

/// What one job has learnt of one server. Each fact is fetched once, by whoever asks first.
class model_cache {
 public:
  explicit model_cache(service tm1) : tm1_(tm1) {}

  service tm1() const { return tm1_; }

  awaitable<user_rights> rights(std::stop_token stop);
  /// Nothing unless both the account and the version allow files and unbound processes.
  awaitable<std::optional<file_support>> files(std::stop_token stop);

  awaitable<model::dimension_ptr> dimension(std::string name, std::stop_token stop);
  /// Those of `names` that are dimensions.
  awaitable<std::vector<model::dimension_ptr>> existing_dimensions(std::vector<std::string> names,
                                                                   std::stop_token stop);
  awaitable<model::cube_model> cube(std::string name, std::stop_token stop);

 private:
  template <class Fact>
  struct entry {
    async::semaphore fetching{1};
    std::optional<Fact> known;
  };

  awaitable<std::vector<model::dimension_ptr>> dimensions(std::vector<std::string> names,
                                                          std::stop_token stop);
  awaitable<void> put_dimension(std::string name, model::dimension_ptr& place, std::stop_token stop);

  service tm1_;
  entry<user_rights> rights_;
  entry<std::optional<file_support>> files_;
  std::map<std::string, entry<model::dimension_ptr>> dimensions_;
};

}  // namespace tm1flow::rest
