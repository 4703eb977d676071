#include "app/node/node.hpp"

#include <future>

#include <spdlog/spdlog.h>

#include "actors/supervisor/node_tree.hpp"
#include "app/node/call.hpp"
#include "drivers/log.hpp"
#include "drivers/posix/stopping.hpp"
#include "drivers/runtime/local_runtime.hpp"

namespace troupe {
namespace {

template <class Handle, class Request>
Result<typename Request::Reply> call_and_wait(caf::actor_system& system,
                                              const Slot<Handle>& receiver, Request request) {
  const auto answer = std::make_shared<std::promise<Result<typename Request::Reply>>>();
  call(system, receiver, request, [answer](auto reply) { answer->set_value(std::move(reply)); });
  return answer->get_future().get();
}

}  // namespace

Result<Done> check_runnable(const Config& config) {
  if (config.unavailable.contains(Feature::cluster)) {
    return fail(Fault::invalid, "this version of Troupe cannot join a cluster; remove `cluster`");
  }
  return Done{};
}

// The default scheduler steals work, which costs 1.5% of a core while there is none.
Node::SystemConfig::SystemConfig() {
  set("scheduler.policy", caf::atom("sharing"));
  set("scheduler.max-threads", 2);
}

Node::Node(Project project, Config config, const Host& host, NodeMode mode)
    : project_(std::move(project)), mode_(mode), runtime_(make_local_runtime(host, config.state)) {
  context_.name = host.name;
  context_.boot_id = host.boot_id;
  context_.started_at = context_.now();
  context_.runtime = runtime_.get();
  context_.post_to_chat = http::make_chat_poster();
  context_.on_demand = mode == NodeMode::on_demand;
  context_.config.set(std::make_shared<const Config>(std::move(config)));
}

Node::~Node() { stop(); }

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
  caf::anon_send_exit(context_.root.get().handle, caf::exit_reason::user_shutdown);
  system_.await_all_actors_done();
  runtime_.reset();
  context_.post_to_chat = nullptr;
  context_.forget_actors();
}

Result<std::vector<std::string>> Node::reload() {
  const std::scoped_lock lock(reloading_);
  const auto keep_old = [](const std::string& cause) {
    spdlog::error("the old config stays in force:\n{}", cause);
    return fail(Fault::invalid, "the old config stays in force:\n" + cause);
  };
  // A node that started without a file takes one that has appeared since.
  auto config = find_project(project_.file).and_then(load_config);
  if (!config) {
    return keep_old(describe(config.error()));
  }
  if (const auto runnable = check_runnable(*config); !runnable) {
    return keep_old(runnable.error().message);
  }
  if (config->state != context_.config.get()->state) {
    return keep_old("`state` cannot change while the node runs; restart it");
  }
  if (mode_ == NodeMode::service && config->listen != context_.config.get()->listen) {
    return keep_old(
        "the address in `listen`, which the first forge also opens, cannot change while the node "
        "runs; restart it");
  }
  configure_log(config->log_format);
  auto notes = notices(*config);
  context_.config.set(std::make_shared<const Config>(std::move(*config)));
  context_.announce_config();
  spdlog::info("reloaded the config");
  return notes;
}

bool Node::is_idle() {
  return !call_and_wait(system_, context_.store, HasOnDemandWork{}).value_or(true);
}

}  // namespace troupe
