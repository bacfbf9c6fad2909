// The export as one would write it with a thread for each slice in flight and blocking keep-alive sockets.
// HTTP parsing, cellset decoding and file writing are the library's own, so only the concurrency model
// differs. It has no deadlines, retries or cancellation to pay for.

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <stdexcept>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/json/parse.hpp>

#include "bench.hpp"
#include "http/endpoint.hpp"
#include "http/message.hpp"
#include "jobs/csv_file.hpp"
#include "jobs/export_templates.hpp"
#include "jobs/slices.hpp"
#include "rest/cellset_decoder.hpp"
#include "session/cookie_jar.hpp"
#include "text/base64.hpp"
#include "text/escape.hpp"

namespace tm1flow::bench {
namespace {

using asio::ip::tcp;
using body_reader = std::function<void(std::string_view)>;

struct shared_session {
  std::mutex mutex;
  std::string cookie;
};

class blocking_client {
 public:
  blocking_client(asio::io_context& io, const client_config& config, shared_session& session)
      : config_(config), server_(config.base_url), session_(session), socket_(io) {
    socket_.connect({asio::ip::make_address(server_.host), server_.port});
    socket_.set_option(tcp::no_delay(true));
  }

  void send(const rest_request& request, const body_reader& read = {}) {
    std::string cookie = cookie_other_than("");
    int status = exchange(request, {"Cookie", cookie}, read).status;
    if (status == 401) status = exchange(request, {"Cookie", cookie_other_than(cookie)}, read).status;
    if (status / 100 != 2) {
      throw std::runtime_error("HTTP " + std::to_string(status) + " for " + request.target);
    }
  }

  void log_out() { send({"POST", "ActiveSession/tm1.Close", "{}"}); }

 private:
  std::string cookie_other_than(const std::string& expired) {
    const std::scoped_lock one_login(session_.mutex);
    if (session_.cookie == expired) {
      session::cookie_jar jar;
      jar.absorb(
          exchange({"GET", "Configuration/ProductVersion/$value"},
                   {"Authorization", "Basic " + text::to_base64(config_.user + ':' + config_.password)}, {}));
      session_.cookie = jar.header();
    }
    return session_.cookie;
  }

  http::response_head exchange(const rest_request& request, http::header_list::value_type identity,
                               const body_reader& read) {
    const http::header_list headers{{"Host", server_.authority},
                                    std::move(identity),
                                    {"Accept", "application/json;odata.metadata=none,text/plain"},
                                    {"Content-Type", "application/json"}};
    const std::string target = server_.root + http::encode_forbidden(request.target);
    asio::write(socket_, asio::buffer(http::format_request(request.method, target, headers, request.body)));

    http::response_parser reply;
    while (!reply.received_all()) {
      const auto room = reply.prepare(64 << 10);
      reply.commit(socket_.read_some(asio::buffer(room.data(), room.size())));
      for (auto piece = reply.take(); !piece.empty(); piece = reply.take()) {
        if (read && reply.head().status / 100 == 2) read(piece);
      }
    }
    return reply.head();
  }

  const client_config& config_;
  http::endpoint server_;
  shared_session& session_;
  tcp::socket socket_;
};

std::vector<slice_report> slices_of(blocking_client& tm1, const export_job& job) {
  std::string body;
  tm1.send(rest::mdx_request("ExecuteMDXSetExpression?$expand=Tuples($expand=Members($select=Name))",
                             job.param_set_mdx_list.at(0)),
           [&](std::string_view piece) { body += piece; });
  const boost::json::value set = boost::json::parse(body);
  tm1.send({"DELETE", "MemberSets(" + std::to_string(set.at("Ordinal").as_int64()) + ')'});

  const std::string dimension = jobs::slicing_dimensions(job).at(0);
  std::vector<slice_report> slices;
  for (const auto& tuple : set.at("Tuples").as_array()) {
    slices.emplace_back().parameters.emplace_back(dimension, tuple.at_pointer("/Members/0/Name").as_string());
  }
  return slices;
}

void export_slice(blocking_client& tm1, const export_job& job, const std::string& mdx,
                  const slice_report& slice) {
  const rest::alias_tables no_aliases;
  rest::cellset_decoder decoder(job, no_aliases, 0);
  cell_batch batch;
  std::optional<jobs::csv_file> file;
  tm1.send(rest::mdx_request("ExecuteMDX?$expand=" + rest::cellset_expansion(job), mdx),
           [&](std::string_view piece) {
             decoder.write(piece, batch);
             if (!batch.layout) return;
             if (!file) file.emplace(slice.file, job, *batch.layout);
             file->write(batch);
             batch.clear();
           });
  if (!decoder.finish()) throw std::runtime_error("the cells came before the axes");
  tm1.send({"DELETE", "Cellsets" + text::odata_key(decoder.id())});
  file->commit();
}

}  // namespace

void export_on_threads(const client_config& config, const export_job& job, bool session_per_thread) {
  asio::io_context never_run;
  shared_session common;
  blocking_client planner(never_run, config, common);
  const jobs::export_templates templates(job);
  std::vector<slice_report> slices = slices_of(planner, job);
  templates.name_files(slices);

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    shared_session own;
    blocking_client tm1(never_run, config, session_per_thread ? own : common);
    for (std::size_t i = next++; i < slices.size(); i = next++) {
      export_slice(tm1, job, templates.mdx_for(slices[i]), slices[i]);
    }
    if (!own.cookie.empty()) tm1.log_out();
  };
  std::vector<std::future<void>> threads(std::min(job.max_workers, slices.size()));
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (auto& thread : threads) thread.get();
  os::sync_folder(job.target_csv_output_dir);
  planner.log_out();
}

}  // namespace tm1flow::bench
