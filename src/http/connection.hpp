#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <tm1flow/config.hpp>

#include "async/asio.hpp"
#include "http/endpoint.hpp"

namespace tm1flow::http {

/// A socket, with or without TLS. A failure, a stop or `limit` without progress closes it and throws.
class connection {
 public:
  virtual ~connection() = default;

  virtual awaitable<void> write(std::string_view bytes, clock::duration limit, std::stop_token stop) = 0;
  /// Zero once the server has closed.
  virtual awaitable<std::size_t> read_some(std::span<char> buffer, clock::duration limit,
                                           std::stop_token stop) = 0;
  /// Whether bytes, or the server's close, are waiting.
  virtual bool readable() = 0;
};

/// Keep-alive connections to one server. It sets no limit on their number: the cap on work in flight does.
class connection_pool {
 public:
  /// `config` must outlive the pool.
  connection_pool(any_io_executor strand, any_io_executor workers, const client_config& config);
  connection_pool(const connection_pool&) = delete;
  connection_pool& operator=(const connection_pool&) = delete;
  ~connection_pool();

  const endpoint& server() const { return server_; }
  bool ever_connected() const { return ever_connected_; }
  /// How much one read should ask for: large reads cost less, but all connections share one budget.
  std::size_t read_size() const;

  awaitable<std::unique_ptr<connection>> take(std::stop_token stop);
  void give_back(std::unique_ptr<connection> used);
  void close_idle() { idle_.clear(); }

 private:
  struct tls_context;
  struct idle_connection {
    std::unique_ptr<connection> link;
    clock::time_point since;
  };

  awaitable<std::unique_ptr<connection>> connect(std::stop_token stop);

  any_io_executor strand_;
  any_io_executor workers_;
  const client_config& config_;
  endpoint server_;
  std::unique_ptr<tls_context> tls_;
  /// Every open connection holds a copy, so its use count counts them.
  std::shared_ptr<void> census_ = std::make_shared<char>();
  /// Oldest first.
  std::vector<idle_connection> idle_;
  bool ever_connected_ = false;
};

}  // namespace tm1flow::http
