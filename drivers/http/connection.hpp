#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <set>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>

#include "drivers/http/server.hpp"

// These are a server's internals. Only its thread may use them, apart from the atomics.
namespace troupe::http {

using Socket = boost::asio::basic_stream_socket<boost::asio::generic::stream_protocol,
                                                boost::asio::io_context::executor_type>;

struct Limits {
  int connections = 0;
  bool evicts = false;  // At that limit, drop the quietest client rather than let a new one wait.
  std::chrono::seconds head{};      // This also limits a client's silence within a body.
  std::chrono::seconds transfer{};  // This limits a whole body, in either direction.
  std::size_t bytes_in_flight = 0;  // This bounds all bodies that are not yet answered.
};

class Connection;

// The open connections of one server, and what they share.
struct Clients {
  // Whoever has yet to answer shares this, so that a late answer does no harm.
  std::shared_ptr<boost::asio::io_context> io = std::make_shared<boost::asio::io_context>(1);
  Service service;
  Limits limits;
  std::set<std::shared_ptr<Connection>> open;
  std::size_t bytes_in_flight = 0;
  std::atomic<int> count = 0;
  std::atomic<int> unanswered = 0;
  std::atomic<bool> stopping = false;

  // Returns whether another client can be served, and may drop one to make room.
  bool make_room();
  void serve(Socket socket);
  void close_all() const;
};

}  // namespace troupe::http
