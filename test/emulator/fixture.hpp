#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <tm1flow/emulator.hpp>

#include "emulator/test_connection.hpp"

namespace tm1flow::emulator::testing {

inline constexpr const char* json_type = "Content-Type: application/json\r\n";

std::string credentials(const std::string& user = "admin", const std::string& password = "apple");
/// The header that sends back the cookie of a reply.
std::string cookie_from(const reply& source);
/// `path` is below the service root; its spaces get encoded.
std::string request_text(const std::string& method, const std::string& path, const std::string& headers,
                         const std::string& body = "");
std::string json_text(std::string_view text);
std::string mdx_body(std::string_view mdx);
/// `more` holds further members of the JSON object.
std::string process(const std::string& name, const std::string& prolog, const std::string& more = "");

/// The JSON text at a JSON pointer such as `/Axes/0/Cardinality`.
std::string json_at(const reply& source, const std::string& pointer);
/// The values at `inner` in each item of the array at `pointer`, joined by spaces. Strings lose their quotes.
std::string json_list(const reply& source, const std::string& pointer, const std::string& inner);
/// The status, and the message of an error.
std::string outcome(const reply& source);
bool contains(std::string_view text, std::string_view part);
void wait_until(const std::function<bool()>& holds);

/// A connection with a session.
class test_client {
 public:
  explicit test_client(const server& target, const std::string& login = credentials());

  reply send(const std::string& method, const std::string& path, const std::string& body = "",
             const std::string& headers = "");
  reply get(const std::string& path) { return send("GET", path); }
  reply post(const std::string& path, const std::string& body) { return send("POST", path, body); }
  /// Throws unless the server accepts it.
  void create(const std::string& path, const std::string& body);
  reply query(std::string_view mdx, const std::string& options = "") {
    return post("ExecuteMDX" + options, mdx_body(mdx));
  }

  /// A query's cells, such as `1 null text`.
  std::string values(std::string_view mdx, const std::string& property = "Value");
  /// A query's tuples, such as `a,x b,x | m`.
  std::string axes(std::string_view mdx);
  /// A set's tuples, such as `a,x b,x`.
  std::string set(std::string_view expression, const std::string& property = "Name");

  /// Runs an unbound process, and gives its status.
  std::string run(const std::string& prolog, const std::string& more = "");
  void upload(const std::string& name, const std::string& content, const std::string& folder = "Blobs");

  /// Of the last `run`.
  std::string last_log;
  test_connection connection;
  std::string cookie;
};

/// An `Updates` item. Each part of `tuple` is `dimension:element`, or `dimension:hierarchy:element`.
std::string update(const std::vector<std::string>& tuple, const std::string& value);
std::string updates(const std::vector<std::string>& items);

/// A server with the cube `C(Region, Month, M)`, and a client.
///
///     Region: All = North + South; North = Oslo + Bergen; South = Rome - Oslo (so Oslo has two parents)
///             hierarchy Size: Big = Oslo + Rome; Small = Bergen.  Oslo has the alias Christiania.
///     Month:  Jan, Feb, Mar.  M: Amount, Count, Note (text)
///     Amount: Oslo Jan 1, Bergen Jan 2, Rome Jan 4, Rome Feb 8.  Note: North Mar "cold"
struct small_model {
  explicit small_model(const options& settings = options());

  server tm1;
  test_client client;
};

/// Adds the full cube `Grid(Row, Column)`, whose cells count up from 1.
void add_grid(server& target, unsigned rows, unsigned columns);
inline constexpr const char* whole_grid = "SELECT [Column].Members ON 0, [Row].Members ON 1 FROM [Grid]";

inline constexpr const char* amounts =
    "SELECT {[Oslo], [Bergen], [Rome]} ON 0 FROM C WHERE ([Jan], [Amount])";

template <class Change>
options options_with(Change change) {
  options settings;
  change(settings);
  return settings;
}

}  // namespace tm1flow::emulator::testing
