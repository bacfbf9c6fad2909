#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tm1flow::emulator {

/// What an MDX name that matches no member does. Real servers have been seen to do either.
enum class unknown_member : std::uint8_t { ignored, refused };

enum class product_version : std::uint8_t { v11 = 11, v12 = 12 };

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
    bad_gateway,  ///< Do not run it; answer with a gateway's HTML 502 page.
    bad_gateway_after,  ///< Run it, then answer with that page.
    expire_sessions,    ///< End every session, then go on as usual.
  };
  kind what = kind::none;
  std::size_t bytes = 0;
  std::string reply = {};
};

/// A fault for every `every`th request whose request line contains `matching`.
struct recurring_fault {
  fault damage;
  std::size_t every = 1;
  std::string matching = {};
};

/// What work costs on a server. The time passes on timers. docs/emulator.md has the source of each rate.
struct server_model {
  using time = std::chrono::duration<double, std::micro>;

  /// More pieces of work than this share the cores evenly.
  unsigned cores = 8;
  /// With twice as many pieces of work as cores, the same work takes this fraction longer, and so on.
  double slowdown = 0.1;
  /// For each cell of a query's grid.
  time cell_read{17};
  /// For each cell that a process takes from a view, or clears in one.
  time cell_read_by_process{5};
  time cell_write_by_update{45};
  /// On top of the query that makes the cellset.
  time cell_write_by_cellset{28};
  /// In a prolog or epilog, where each cell has a statement of its own to compile.
  time cell_write_by_statement{66};
  /// For a record of a data source.
  time cell_write_by_file{10};
  /// For each TI statement that is executed.
  time statement{0.25};
};

struct options {
  options() = default;

  /// On 127.0.0.1. Zero takes a free port.
  std::uint16_t port = 0;
  /// Serve HTTPS with a new self-signed certificate for `localhost` and `127.0.0.1`.
  bool tls = false;
  unsigned threads = 1;

  // How the server is set up. A limit of zero is no limit.

  product_version version = product_version::v11;
  /// Compress replies for clients that accept gzip.
  bool gzip = true;
  /// Show the virtual `Sandboxes` dimension first in every cube, and `Base` in the slicer.
  bool sandbox_dimension = false;
  /// The server's locale writes 1.234,5.
  bool decimal_comma = false;
  /// A query whose grid has more cells fails with `SystemOutOfMemory`.
  std::uint64_t max_view_cells = 0;
  /// A request with a longer body, as sent, gets 413.
  std::size_t max_request_bytes = 0;
  /// Logins after this many are refused.
  std::size_t max_logins = 0;
  /// This many wrong passwords in a row lock a user out.
  std::size_t max_login_attempts = 3;
  /// A session ends once it has been idle for this long.
  std::chrono::microseconds session_timeout = std::chrono::minutes(20);
  /// A connection is closed once it has waited this long for a request.
  std::chrono::microseconds connection_timeout = std::chrono::seconds(90);

  // How long things take, on timers.

  /// Added to every request.
  std::chrono::microseconds round_trip{0};
  /// How long each MDX query runs.
  std::chrono::microseconds query_time{0};
  /// How long cancelled work takes to stop.
  std::chrono::microseconds cancel_time{0};
  /// Without one, work takes only as long as the emulator needs.
  std::optional<server_model> model;

  // What goes wrong.

  /// A request that has no reply after this long gets a gateway's HTML 502 page. Its work goes on.
  std::chrono::microseconds gateway_limit{0};
  /// The gateway closes the connection instead of sending that page.
  bool gateway_closes = false;
  std::vector<recurring_fault> faults;
  /// Every process is rolled back once at its end and run again, as after a lock conflict. Its file output
  /// repeats.
  bool restart_processes = false;

  // Where real behaviour is unverified, the default is the reading that is harder on a client.

  /// Answer `Prefer: respond-async,wait=N` directly if the work ends in time. Otherwise always answer 202.
  bool honour_wait = true;
  /// Keep a finished async result until it is deleted, as version 12 does. Otherwise it is served once.
  bool keep_async_results = false;
  unknown_member unknown_members = unknown_member::ignored;
  /// A member that MDX named by an alias has that alias as its `Name`.
  bool alias_as_member_name = true;
  /// A cube's `Rules` read as null to a user without admin rights.
  bool hide_rules_from_non_admins = true;
  /// `NON EMPTY` takes a consolidation for empty although text is stored on it.
  bool suppress_consolidated_text = true;
  /// `NON EMPTY` and consolidations see the cells that rules calculate.
  bool feed_rule_cells = false;
  /// On version 11, `RuleDerived` is right only beside `Updateable`, and `Updateable` only beside `Value`.
  bool flags_need_company = true;
  /// An array sent to `tm1.Update` is all or nothing. Otherwise the updates before a bad one stay.
  bool atomic_update_arrays = false;
  /// `ViewZeroOut` clears the leaves below a consolidation in its view.
  bool zero_out_below_consolidations = false;
  /// `ViewZeroOut` takes an empty set for every element.
  bool zero_out_widens_empty_sets = true;
  /// In TI, whatever comes before a `:` in an element's name is taken for a hierarchy, even if none has that
  /// name.
  bool colon_always_names_hierarchy = true;
  /// `StringToNumberEx` reads exponents and every digit. Otherwise it stops at an `E` and keeps 15 digits.
  bool exact_string_to_number_ex = false;
  /// The `…MinorErrorCount` variables count while the process runs. Otherwise they stay zero.
  bool current_minor_error_counts = false;
  /// Send the properties of every JSON object in reverse order.
  bool reverse_properties = false;
};

}  // namespace tm1flow::emulator
