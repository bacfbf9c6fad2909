#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <tm1flow/emulator_options.hpp>

/// A stand-in for a TM1 server, for development and tests. Link `tm1flow::emulator`.
namespace tm1flow::emulator {

/// A request as it arrived.
struct request {
  std::string_view method;
  /// Path and query, still percent-encoded.
  std::string_view target;
  /// The request line and the headers.
  std::string_view head;
  std::string_view body;
};

struct counts {
  // Since the start.
  std::size_t connections = 0;
  std::size_t requests = 0;
  std::size_t logins = 0;
  std::size_t failed_logins = 0;
  std::size_t queries = 0;
  std::size_t cancelled_queries = 0;
  std::size_t most_running_queries = 0;
  std::size_t most_running_logins = 0;
  /// A chore counts as one.
  std::size_t processes = 0;
  std::size_t cancelled_processes = 0;
  std::size_t most_running_processes = 0;

  // On the server now.
  std::size_t running_queries = 0;
  std::size_t running_processes = 0;
  std::size_t logged_in_sessions = 0;
  std::size_t cellsets = 0;
  std::size_t member_sets = 0;
  std::size_t async_results = 0;
  std::size_t views = 0;
  std::size_t subsets = 0;
  /// Without process logs.
  std::size_t files = 0;
  /// Uploads in parts that were begun and not completed.
  std::size_t uploads = 0;
  std::size_t open_change_sets = 0;
};

/// One JSON object, as `GET /emulator/counts` gives it.
std::string to_json(const counts& totals);

using cell_value = std::variant<std::monostate, double, std::string>;

/// Listens from construction to destruction, on threads of its own. Starts with no cubes and one user:
/// `admin`, password `apple`. Every member may be called from any thread, the fault hook included. Bad
/// arguments throw `std::invalid_argument`.
class server {
 public:
  explicit server(const options& settings = options());
  server(const server&) = delete;
  server& operator=(const server&) = delete;
  ~server();

  std::uint16_t port() const;
  /// For example `http://127.0.0.1:8001/api/v1`.
  std::string base_url() const;
  /// The certificate to trust when `options::tls` is set.
  std::string certificate_pem() const;

  /// Adds the cube `Sales(Version, Period, Region, Product, Measure)`, with the same values every time, and
  /// the empty `Sales Archive` of the same dimensions.
  void load_sample_model();
  /// Adds a dimension of numeric leaves. Richer ones are made over REST.
  void add_dimension(const std::string& name, const std::vector<std::string>& leaves);
  void add_cube(const std::string& name, const std::vector<std::string>& dimensions);
  /// Sets every leaf cell to what `value` gives for its element positions, in cube order.
  void fill_cube(const std::string& name,
                 const std::function<cell_value(std::span<const std::uint32_t>)>& value);

  /// Adds a user, or changes one and lifts its lockout.
  void set_user(const std::string& name, const std::string& password, bool admin = true);
  /// Ends every session, and with it its cellsets, member sets and async results.
  void expire_sessions();
  /// While set, MDX queries start but do not finish.
  void hold_queries(bool hold);
  /// While set, runs of this process or chore wait before their first statement, as if for a lock. The empty
  /// name stands for unbound processes.
  void lock_process(const std::string& name, bool locked);
  /// Asks `hook` about each request before it runs, one call at a time. An empty hook removes it.
  void on_request(std::function<fault(const request&)> hook);

  counts count() const;

 private:
  class impl;
  std::unique_ptr<impl> impl_;
};

}  // namespace tm1flow::emulator
