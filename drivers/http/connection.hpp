#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <set>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>

#include "drivers/http/server.hpp"

// The inside of a server. All but the atomics is for its thread alone.
namespace troupe::http {

using Socket = boost::asio::basic_stream_socket<boost::asio::generic::stream_protocol,
                                                boost::asio::io_context::executor_type>;

struct Limits {
  int connections = 0;
  bool evicts = false;  // At that limit the quietest client goes. Otherwise a new one waits.
  std::chrono::seconds head{};      // Also how long a client may be silent within a body.
  std::chrono::seconds transfer{};  // For a whole body, in either direction.
  std::size_t bytes_in_flight = 0;  // Of all bodies, from their arrival until their answer.
};

class Connection;

// The open connections of one server, and what they share.
struct Clients {
  Service service;
  Limits limits;
  std::set<std::shared_ptr<Connection>> open;
  std::size_t bytes_in_flight = 0;
  std::atomic<int> count = 0;
  std::atomic<int> unanswered = 0;
  std::atomic<bool> stopping = false;

  // Whether another can be served, if need be in the place of one that is dropped now.
  bool make_room();
  void serve(Socket socket);
};

}  // namespace troupe::http
