#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "emulator/odata/url.hpp"
#include "emulator/resources/environment.hpp"
#include "emulator/resources/task.hpp"

namespace tm1flow::emulator::resources {

inline constexpr std::string_view service_root = "/api/v1/";

/// The segments of a request's path below the service root.
std::vector<odata::segment> path_of(const http::request& source);

/// Begins a request of a session that is logged in. The request and the session must outlive the task. Both
/// this and the task throw a `refusal` on failure.
task respond(environment& server, const std::shared_ptr<session>& caller, const http::request& source,
             const std::vector<odata::segment>& path);

}  // namespace tm1flow::emulator::resources
