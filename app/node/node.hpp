#pragma once

#include <csignal>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>

#include "actors/node_context.hpp"
#include "app/node/event_streams.hpp"
#include "app/node/joining.hpp"
#include "app/node/node_mode.hpp"
#include "app/node/request_threads.hpp"
#include "app/node/store_readers.hpp"
#include "app/node/write_access.hpp"
#include "drivers/http/server.hpp"
#include "drivers/posix/host.hpp"
#include "messages/actors/supervisor.hpp"

namespace troupe {

constexpr int supervisor_down_signal = SIGUSR1;

// The actors of one node, and what they run on. The caller holds the state folder's lock.
class Node {
 public:
  Node(Project project, Config config, const Host& host, NodeMode mode, NodeIdentity node_identity);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  // In a cluster, opens the port for other nodes and listens for their commits.
  Result<Done> connect_to_peers();

  // The process gets `supervisor_down_signal` when the node supervisor has ended.
  Result<Done> start_actors();

  // Restarts a node supervisor that was killed. Fails if the supervisor gave up, which ends the
  // node.
  Result<Done> recover();

  // Returns once no actor is left and no launch is under way. Workers go on.
  void stop();

  // Reads the config again and returns its warnings. An invalid config leaves the old one in force.
  Result<std::vector<std::string>> reload();

  // Returns whether the node has no work, either running or to come.
  bool is_idle();

  [[nodiscard]] NodeMode mode() const { return mode_; }
  NodeContext& context() { return context_; }
  caf::actor_system& system() { return system_; }
  StoreReaders& readers() { return readers_; }

  // These threads run the commands that print the webhooks' secrets.
  RequestThreads& secret_threads() { return secret_threads_; }

  // These threads read transcripts and diffs.
  RequestThreads& file_threads() { return file_threads_; }

  // These threads wait for a forge on behalf of people who sign in. Anyone can ask for that, so few
  // requests may wait, and the listener keeps room for webhooks.
  RequestThreads& sign_in_threads() { return sign_in_threads_; }
  WriteAccess& write_access() { return write_access_; }
  EventStreams& event_streams() { return event_streams_; }

  // Serves the web page on a port of loopback, or on any for 0, for as long as the server is kept.
  Result<std::unique_ptr<http::Server>> open_local_site(const std::string& site,
                                                        std::uint16_t port);

 private:
  struct SystemConfig : caf::actor_system_config {
    explicit SystemConfig(const NodeIdentity& node_identity);
  };

  Project project_;
  NodeMode mode_;
  NodeIdentity node_identity_;
  std::mutex reloading_;
  Slot<std::optional<caf::error>> supervisor_exit_;
  NodeContext context_;
  SystemConfig system_config_{node_identity_};
  caf::actor_system system_{system_config_};
  StoreReaders readers_{system_, context_};
  RequestThreads secret_threads_{system_, 4};
  RequestThreads file_threads_{system_, 8};
  RequestThreads sign_in_threads_{system_, 2, 8};
  WriteAccess write_access_{system_, context_};
  EventStreams event_streams_{readers_, context_};
  std::unique_ptr<Runtime> runtime_;
  wire::Port port_;
  std::jthread news_;
};

}  // namespace troupe
