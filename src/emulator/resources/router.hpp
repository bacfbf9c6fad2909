#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include <tm1flow/emulator.hpp>

#include "emulator/http/message.hpp"
#include "emulator/model/catalog.hpp"
#include "emulator/odata/url.hpp"
#include "emulator/resources/session.hpp"

namespace tm1flow::emulator::resources {

inline constexpr std::string_view service_root = "/api/v1/";

/// What requests act on.
struct environment {
  options settings;
  model::database database;
  /// Ends a session, and gives the header that expires its cookie.
  std::function<http::header_list(session&)> log_out;
  std::atomic<std::uint64_t> last_member_set = 0;
};

/// The segments of a request's path below the service root.
std::vector<odata::segment> path_of(const http::request& source);

/// Runs a request of a session that is logged in. A failure is thrown as a `refusal`.
http::response respond(environment& server, const std::shared_ptr<session>& caller,
                       const http::request& source, const std::vector<odata::segment>& path);

}  // namespace tm1flow::emulator::resources
