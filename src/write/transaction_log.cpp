#include "write/transaction_log.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "base/failure.hpp"
#include "rest/cell_probe.hpp"
#include "rest/metadata.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"
#include "text/wording.hpp"

namespace tm1flow::write {

namespace json = boost::json;

awaitable<bool> transaction_log::switch_off(std::stop_token stop) {
  try {
    co_await rest::describe_cube(tm1_, "}CubeProperties", stop);
  } catch (const error& failure) {
    if (failure.http_status() == 404) co_return false;
    throw;
  }
  const std::string mdx = "SELECT {([}Cubes].[}Cubes]." + text::mdx_name(cube_) +
                          ", [}CubeProperties].[}CubeProperties].[Logging])} ON 0 FROM [}CubeProperties]";
  const std::string base;
  rest::raw_cells found;
  co_await rest::probe_cells(tm1_, mdx, base, found, stop);
  if (found.cells.size() != 1) co_return false;
  const cell_value setting = found.cells.front().value;
  const std::string before(setting.kind == cell_kind::text ? found.texts[setting.text] : "");
  if (text::same_name(before, "NO")) co_return true;

  before_ = before;
  try {
    co_await set("NO", stop);
  } catch (const error& failure) {
    if (rest::is_refusal(failure)) before_.reset();
    throw;
  }
  co_return true;
}

awaitable<void> transaction_log::set(std::string setting, std::stop_token stop) {
  const auto bind = [](std::string_view dimension, std::string_view element) {
    return rest::hierarchy_path(dimension, dimension) + "/Elements" + text::odata_key(element);
  };
  json::object update;
  update["Tuple@odata.bind"] = json::array{bind("}Cubes", cube_), bind("}CubeProperties", "Logging")};
  update["Value"] = setting;
  const std::string body = R"({"Updates":[)" + json::serialize(update) + "]}";
  rest_request request = rest::repeatable_request(
      "POST", "Cubes" + text::odata_key("}CubeProperties") + "/tm1.UpdateCells", body);
  request.long_running = true;
  co_await rest::send(tm1_, request, stop);
}

awaitable<void> transaction_log::restore() {
  if (!before_) co_return;
  const async::deadline limit(tm1_.sessions.strand(), std::stop_token(), tm1_.sessions.config().timeout);
  try {
    co_await set(*before_, limit.token());
  } catch (const error& failure) {
    throw error(errc::server,
                "the transaction log of " + text::quote(cube_) +
                    " may still be off; set its Logging in }CubeProperties to " + text::quote(*before_) +
                    ": " + failure.what(),
                failure.http_status());
  }
}

}  // namespace tm1flow::write
