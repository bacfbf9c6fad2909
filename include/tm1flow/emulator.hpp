#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// A stand-in for a TM1 server, for development and tests. Link `tm1flow::emulator`.
namespace tm1flow::emulator {

/// What an MDX name that matches no member does. Real servers have been seen to do either.
enum class unknown_member : std::uint8_t { ignored, refused };

struct options {
  options() = default;

  /// On 127.0.0.1. Zero takes a free port.
  std::uint16_t port = 0;
  /// Serve HTTPS with a new self-signed certificate for `localhost` and `127.0.0.1`.
  bool tls = false;
  unsigned threads = 1;

  /// Compress replies for clients that accept gzip.
  bool gzip = true;
  /// Added to every request, on a timer.
  std::chrono::microseconds round_trip{0};
  /// How long each MDX query runs, on a timer.
  std::chrono::microseconds query_time{0};
  /// A query whose grid has more cells fails with `SystemOutOfMemory`. Zero is no limit.
  std::uint64_t max_view_cells = 0;
  /// Logins after this many are refused. Zero is no limit.
  std::size_t max_logins = 0;
  /// Show the virtual `Sandboxes` dimension first in every cube, and `Base` in the slicer.
  bool sandbox_dimension = false;

  // Where real behaviour is unverified, the default is the reading that is harder on a client.

  /// Answer `Prefer: respond-async,wait=N` directly if the work ends in time. Otherwise always answer 202.
  bool honour_wait = true;
  /// Keep a finished async result until it is deleted. Otherwise it is served once.
  bool keep_async_results = false;
  unknown_member unknown_members = unknown_member::ignored;
  /// A member that MDX named by an alias has that alias as its `Name`.
  bool alias_as_member_name = true;
  /// A cube's `Rules` read as null to a user without admin rights.
  bool hide_rules_from_non_admins = true;
  /// `NON EMPTY` takes a consolidation for empty although text is stored on it.
  bool suppress_consolidated_text = true;
  /// Send the properties of every JSON object in reverse order.
  bool reverse_properties = false;
};

/// A request as it arrived.
struct request {
  std::string_view method;
  /// Path and query, still percent-encoded.
  std::string_view target;
  /// The request line and the headers.
  std::string_view head;
  std::string_view body;
};

/// What to do to one request.
struct fault {
  enum class kind : std::uint8_t {
    none,
    drop_before,  ///< Close the connection without running the request.
    drop_after,   ///< Run the request, then close without a reply.
    cut_body,     ///< Run it, and close after `bytes` bytes of the reply's body.
    stall,        ///< Neither run it nor answer, until the client gives up.
    stall_body,   ///< Run it, send `bytes` bytes of the reply's body, then nothing until the client gives up.
    raw_reply,    ///< Do not run it; send `reply` as it is, then close.
  };
  kind what = kind::none;
  std::size_t bytes = 0;
  std::string reply = {};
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

  // On the server now.
  std::size_t running_queries = 0;
  std::size_t logged_in_sessions = 0;
  std::size_t cellsets = 0;
  std::size_t member_sets = 0;
  std::size_t async_results = 0;
};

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

  /// Adds the cube `Sales(Version, Period, Region, Product, Measure)`, with the same values every time.
  void load_sample_model();
  /// Adds a dimension of numeric leaves. Richer ones are made over REST.
  void add_dimension(const std::string& name, const std::vector<std::string>& leaves);
  void add_cube(const std::string& name, const std::vector<std::string>& dimensions);
  /// Sets every leaf cell to what `value` gives for its element positions, in cube order.
  void fill_cube(const std::string& name,
                 const std::function<cell_value(std::span<const std::uint32_t>)>& value);

  /// Adds a user, or changes one.
  void set_user(const std::string& name, const std::string& password, bool admin = true);
  /// Ends every session, and with it its cellsets, member sets and async results.
  void expire_sessions();
  /// While set, MDX queries start but do not finish.
  void hold_queries(bool hold);
  /// Asks `hook` about each request before it runs, one call at a time. An empty hook removes it.
  void on_request(std::function<fault(const request&)> hook);

  counts count() const;

 private:
  class impl;
  std::unique_ptr<impl> impl_;
};

}  // namespace tm1flow::emulator
