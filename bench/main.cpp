// The processes that the benchmarks start. Usage: tm1flow_bench ROLE SETTINGS_AS_JSON

#include <iostream>

#include <boost/json/parse.hpp>
#include <boost/json/value_to.hpp>

#include <tm1flow/job_file.hpp>

#include "bench.hpp"
#include "os/system.hpp"

namespace tm1flow::bench {
namespace {

namespace json = boost::json;

template <class Value>
Value get(const json::value& settings, std::string_view key) {
  return json::value_to<Value>(settings.at(key));
}

model model_of(const json::value& settings) {
  return {get<std::array<std::uint32_t, 5>>(settings, "sizes"), get<bool>(settings, "long_values")};
}

// Prints its address, then the number of logins for each line of input, until the input ends.
void serve(const json::value& settings) {
  emulator::options options;
  options.gzip = get<bool>(settings, "gzip");
  options.tls = get<bool>(settings, "tls");
  options.round_trip = std::chrono::milliseconds(get<int>(settings, "round_trip_ms"));
  options.query_time = std::chrono::milliseconds(get<int>(settings, "query_ms"));
  emulator::server server(options);
  model_of(settings).load_into(server, get<bool>(settings, "filled"));
  if (options.tls) os::write_file(get<std::string>(settings, "certificate"), server.certificate_pem());
  std::cout << server.base_url() << '\n' << std::flush;
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << server.count().logins << '\n' << std::flush;
  }
}

void act(std::string_view role, const json::value& settings) {
  if (role == "serve") return serve(settings);
  if (role == "verify") return model_of(settings).verify(get<std::string>(settings, "directory"));

  const any_job job = parse_job(settings.at("job"), {}).job;
  client_config config = read_config_ini(get<std::string>(settings, "config")).client;
  config.max_in_flight = std::visit([](const auto& one) { return one.max_workers; }, job);
  if (role.starts_with("coroutines")) return run_on_coroutines(config, job, role.ends_with("slow-disk"));
  export_on_threads(config, std::get<export_job>(job), role == "threads-own-sessions");
}

}  // namespace
}  // namespace tm1flow::bench

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::invalid_argument("start the benchmark with bench/run");
    tm1flow::os::prepare_process();
    tm1flow::bench::act(argv[1], boost::json::parse(argv[2]));
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
