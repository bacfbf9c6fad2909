#pragma once

#include <memory>

#include "emulator/common/refusal.hpp"
#include "emulator/http/message.hpp"
#include "emulator/odata/projection.hpp"

namespace tm1flow::emulator::odata {

/// A reply whose JSON is made piece by piece as it is sent. `owner` keeps alive whatever the entity and
/// the projection point to.
http::response json_response(unsigned status, projection shape, const entity& subject,
                             std::shared_ptr<const void> owner);

http::response object_response(unsigned status, const named_values& members, bool reversed);
http::response error_response(const refusal& cause, bool reversed);

}  // namespace tm1flow::emulator::odata
