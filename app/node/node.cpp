#include "app/node/node.hpp"

#include <spdlog/spdlog.h>

#include "actors/cluster/peer_network.hpp"
#include "actors/runtime/local_runtime.hpp"
#include "actors/supervisor/node_tree.hpp"
#include "app/node/call.hpp"
#include "app/node/control/routes.hpp"
#include "app/node/listener/listener.hpp"
#include "app/node/warnings.hpp"
#include "drivers/log.hpp"
#include "drivers/posix/stopping.hpp"
#include "drivers/store/news.hpp"

namespace troupe {
namespace {

// Only the labels can be reloaded, since each renewal of the lease carries them.
bool needs_restart(std::optional<Cluster> before, const std::optional<Cluster>& after) {
  if (before && after) {
    before->labels = after->labels;
  }
  return before != after;
}

}  // namespace

// The default scheduler steals work, which costs 1.5% of a core while there is none.
Node::SystemConfig::SystemConfig(const NodeIdentity& node_identity) {
  set("scheduler.policy", caf::atom("sharing"));
  set("scheduler.max-threads", 2);
  if (node_identity.credentials) {
    load_network(*this, *node_identity.credentials);
  }
}

Node::Node(Project project, Config config, const Host& host, NodeMode mode,
           NodeIdentity node_identity)
    : project_(std::move(project)),
      mode_(mode),
      node_identity_(std::move(node_identity)),
      runtime_(make_local_runtime(host, config.state)) {
  context_.name = config.cluster ? config.cluster->name : host.name;
  context_.identity = node_identity_.identity;
  context_.certificate = node_identity_.certificate();
  context_.serve_peer = std::bind_front(answer_peer, std::ref(*this));
  context_.boot_id = host.boot_id;
  context_.started_at = context_.now();
  context_.runtime = runtime_.get();
  context_.post_to_chat = http::make_chat_poster();
  context_.on_demand = mode == NodeMode::on_demand;
  context_.config.set(std::make_shared<const Config>(std::move(config)));
}

Node::~Node() { stop(); }

Result<Done> Node::connect_to_peers() {
  const auto cluster = context_.config.get()->cluster;
  if (!cluster) {
    return Done{};
  }
  news_ = listen_for_news(*cluster, [this](std::vector<EventKind> kinds) {
    caf::anon_send(context_.store.get(), CommittedElsewhere{std::move(kinds)});
  });
  if (!cluster->listen || !node_identity_.credentials) {
    return Done{};
  }
  return open_port(system_, context_, *cluster->listen).map([&](wire::Port port) {
    port_ = std::move(port);
    return Done{};
  });
}

Result<Done> Node::start_actors() {
  Slot<SupervisorActor> root;
  root.set(start_node_tree(system_, context_, StoreThread::own));
  root.get()->attach_functor([this](const caf::error& reason) {
    supervisor_exit_.set(reason);
    ::kill(::getpid(), supervisor_down_signal);
  });
  return call_and_wait(system_, root, AwaitStarted{});
}

Result<Done> Node::recover() {
  const auto reason = supervisor_exit_.get();
  supervisor_exit_.set({});
  if (!reason) {
    return Done{};
  }
  return was_killed(*reason) ? start_actors() : fail(Fault::internal, describe(*reason));
}

void Node::stop() {
  process_is_stopping = true;
  news_ = {};
  event_streams_.stop();
  readers_.stop();
  sign_in_threads_.stop();
  write_access_.stop();
  secret_threads_.stop();
  file_threads_.stop();
  caf::anon_send_exit(std::exchange(port_, nullptr), caf::exit_reason::user_shutdown);
  caf::anon_send_exit(context_.root.get().handle, caf::exit_reason::user_shutdown);
  system_.await_all_actors_done();
  runtime_.reset();
  context_.post_to_chat = nullptr;
  context_.root.set({});
}

Result<std::vector<std::string>> Node::reload() {
  const std::scoped_lock lock(reloading_);
  const auto keep_old = [](const std::string& cause) {
    spdlog::error("the old config stays in force:\n{}", cause);
    return fail(Fault::invalid, "the old config stays in force:\n" + cause);
  };
  // A node that started without a config file takes one that has appeared since.
  auto config = find_project(project_.file).and_then(load_config);
  if (!config) {
    return keep_old(describe(config.error()));
  }
  if (needs_restart(context_.config.get()->cluster, config->cluster)) {
    return keep_old("of `cluster`, only `labels` can change while the node runs; restart it");
  }
  if (config->state != context_.config.get()->state) {
    return keep_old("`state` cannot change while the node runs; restart it");
  }
  if (mode_ == NodeMode::service && config->listen != context_.config.get()->listen) {
    return keep_old(
        "the address in `listen`, which `web` and a forge's `secret` also open, cannot change "
        "while the node runs; restart it");
  }
  configure_log(config->log_format);
  auto notes = node_warnings(*config);
  context_.config.set(std::make_shared<const Config>(std::move(*config)));
  context_.registry.publish(Reconfigured{});
  spdlog::info("reloaded the config");
  for (const auto& note : notes) {
    spdlog::warn("{}", note);
  }
  return notes;
}

Result<std::unique_ptr<http::Server>> Node::open_local_site(const std::string& site,
                                                            std::uint16_t port) {
  return open_local_listener(*this, site, port);
}

bool Node::is_idle() {
  return !call_and_wait(system_, context_.store, HasOnDemandWork{}).value_or(true) &&
         !runtime_->is_tidying();
}

}  // namespace troupe
