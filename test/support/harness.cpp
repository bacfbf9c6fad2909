#include "support/harness.hpp"

#include <thread>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

#include "os/system.hpp"

std::ostream& tm1flow::operator<<(std::ostream& out, run_status status) {
  return out << to_string(status);
}

namespace tm1flow::test {
namespace asio = boost::asio;
namespace {

asio::awaitable<std::optional<cell_stream>> open(client& tm1, std::string mdx, query_options options) {
  co_return co_await tm1.query(mdx, options);
}

asio::awaitable<bool> close_client(client& tm1) {
  co_await tm1.close();
  co_return true;
}

template <class Result>
asio::awaitable<void> deliver(asio::awaitable<Result> call, std::promise<Result> promise) {
  try {
    Result value = co_await std::move(call);
    promise.set_value(std::move(value));
  } catch (...) {
    promise.set_exception(std::current_exception());
  }
}

}  // namespace

struct harness::runtime {
  asio::thread_pool threads{3};
  std::optional<client> tm1;
};

harness::harness(const emulator::options& options, bool with_sample)
    : server(options), runtime_(std::make_unique<runtime>()) {
  os::prepare_process();
  if (with_sample) server.load_sample_model();
  config.base_url = server.base_url();
  config.user = "admin";
  config.password = "apple";
  config.retry_delay = 1ms;
  if (options.tls) config.ca_file = folder.write("server.pem", server.certificate_pem());
}

harness::~harness() {
  server.on_request({});
  server.hold_queries(false);
  server.lock_process("", false);
  destroy_client();
  runtime_->threads.join();
}

client& harness::tm1() {
  if (!runtime_->tm1) runtime_->tm1.emplace(runtime_->threads.get_executor(), config);
  return *runtime_->tm1;
}

void harness::close() {
  start_close().get();
  destroy_client();
}

void harness::destroy_client() {
  runtime_->tm1.reset();
}

template <class Result>
pending<Result> harness::spawn(asio::awaitable<Result> call) {
  const asio::any_io_executor strand = asio::make_strand(runtime_->threads);
  const auto signal = std::make_shared<asio::cancellation_signal>();
  std::promise<Result> promise;
  auto result = promise.get_future();
  asio::post(strand, [strand, signal, task = deliver(std::move(call), std::move(promise))]() mutable {
    asio::co_spawn(strand, std::move(task),
                   asio::bind_cancellation_slot(
                       signal->slot(), [signal](const std::exception_ptr&) { signal->slot().clear(); }));
  });
  // Twice posted, so that the call has begun.
  const auto emit = [signal] { signal->emit(asio::cancellation_type::terminal); };
  return {std::move(result),
          [strand, emit] { asio::post(strand, [strand, emit] { asio::post(strand, emit); }); }};
}

pending<rest_reply> harness::start(const rest_request& request) {
  return spawn(tm1().send(request));
}

pending<report> harness::start(const any_job& job, harness* target) {
  return spawn(tm1flow::run(tm1(), target != nullptr ? target->tm1() : tm1(), job));
}

job_plan harness::plan(const any_job& job) {
  return spawn(tm1flow::plan(tm1(), tm1(), job)).get();
}

pending<std::optional<cell_stream>> harness::start_query(const std::string& mdx,
                                                         const query_options& options) {
  return spawn(open(tm1(), mdx, options));
}

pending<std::optional<cell_batch>> harness::start_next(cell_stream& cells) {
  return spawn(cells.next());
}

pending<bool> harness::start_close() {
  return spawn(close_client(tm1()));
}

std::string harness::query(const std::string& mdx, const query_options& options) {
  auto cells = start_query(mdx, options).get();
  csv_writer writer(csv_format(), cells->layout());
  std::string text(writer.header());
  while (const auto batch = start_next(*cells).get()) text += writer.rows(*batch);
  return text;
}

export_job harness::monthly_export() const {
  export_job job;
  job.param_set_mdx_list = {"{[Period].[2024].Children}"};
  job.data_mdx_template =
      "SELECT [Measure].Members ON 0, [Region].Members * Head([Product].Members, 6) ON 1 FROM [Sales] "
      "WHERE ([Version].[Actual], [Period].[$Period])";
  job.target_csv_output_dir = output();
  return job;
}

void harness::inject(std::string text, fault what, std::size_t times) {
  server.on_request(
      [text = std::move(text), what = std::move(what), times](const emulator::request& request) mutable {
        if (times == 0 || !holds(request, text)) return fault();
        --times;
        return what;
      });
}

void harness::record() {
  server.on_request([this](const emulator::request& request) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(std::string(request.head).append(request.body));
    return fault();
  });
}

lines harness::recorded(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  lines found = requests_;
  std::erase_if(found, [&](const std::string& request) { return request.find(text) == std::string::npos; });
  return found;
}

boost::test_tools::assertion_result harness::server_is_clean() const {
  const emulator::counts left = server.count();
  boost::test_tools::assertion_result result(left.cellsets + left.member_sets + left.async_results +
                                                 left.running_queries + left.running_processes + left.views +
                                                 left.files + left.uploads ==
                                             0);
  result.message() << to_json(left);
  return result;
}

void wait_until(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) throw std::runtime_error("waited in vain");
    std::this_thread::sleep_for(1ms);
  }
}

bool holds(const emulator::request& request, std::string_view text) {
  return request.head.find(text) != std::string_view::npos ||
         request.body.find(text) != std::string_view::npos;
}

fault reply_with(const std::string& status_and_headers, const std::string& body) {
  return {fault::kind::raw_reply, 0,
          "HTTP/1.1 " + status_and_headers +
              "\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body};
}

}  // namespace tm1flow::test
