#include "app/cli/on_demand.hpp"

#include <thread>

#include <fcntl.h>
#include <sys/wait.h>

#include "app/node/state_folder.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/child.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/host.hpp"
#include "drivers/store/store.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto start_timeout = 30s;

fs::path log_in(const fs::path& state) { return state / "node.log"; }

Result<pid_t> start_node(const Project& project, const fs::path& state) {
  const auto host = prepare_state_folder(state).and_then([](Done) { return this_host(); });
  if (!host) {
    return failure_of(host);
  }
  const Fd null(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Fd log(
      ::open(log_in(state).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  if (!log) {
    return system_failure("write " + log_in(state).string());
  }
  Program node{{host->program, "node", "--on-demand"}, own_environment(), project.root};
  if (project.file) {
    node.argv.insert(node.argv.end(), {"--config", *project.file});
  }
  return start_independent(node, {null.get(), log.get(), log.get()});
}

// A full disk leaves the log empty, but then the store can say what is wrong.
tl::unexpected<Failure> start_failure(const fs::path& state) {
  if (const auto store = Store::open(state, sql::Access::read_write); !store) {
    return failure_of(store);
  }
  return fail(Fault::unavailable,
              "the node did not start:\n" + read_regular_file(log_in(state), 4096).value_or(""));
}

Result<ApiClient> start_and_connect(const Project& project, const fs::path& state) {
  const auto pid = start_node(project, state);
  if (!pid) {
    return failure_of(pid);
  }
  for (auto waited = 0ms; waited < start_timeout; waited += 10ms) {
    // The new node also exits if another command's node was quicker, and then that one answers.
    const bool ended = ::waitpid(*pid, nullptr, WNOHANG) != 0;
    if (auto node = ApiClient::connect(state)) {
      return node;
    }
    if (ended) {
      break;
    }
    std::this_thread::sleep_for(10ms);
  }
  return start_failure(state);
}

}  // namespace

Result<NodeAddress> node_address(const Invocation& call) {
  if (call.remote) {
    return *call.remote;
  }
  return call.state();
}

Result<ApiClient> running_node(const Invocation& call) {
  return node_address(call).and_then(ApiClient::connect);
}

Result<ApiClient> reach_node(const Invocation& call) {
  if (call.remote) {
    return running_node(call);
  }
  const auto state = call.state();
  if (!state) {
    return failure_of(state);
  }
  auto node = ApiClient::connect(*state);
  if (node || node.error().fault != Fault::unavailable) {
    return node;
  }
  return call.config()
      .and_then([&](const Config& config) {
        // An on-demand node would take the cluster's work, and run it with this shell's
        // environment.
        return config.cluster ? failure_of(node) : call.project();
      })
      .and_then([&](const Project& project) { return start_and_connect(project, *state); });
}

Result<ApiClient> reach_current_node(const Invocation& call) {
  if (call.remote) {
    return running_node(call);
  }
  const auto project = call.project();
  auto node = project ? reach_node(call) : failure_of(project);
  if (!node) {
    return node;
  }
  const auto& theirs = node->info().config;
  std::error_code ignored;
  if (theirs && project->file && !fs::equivalent(*theirs, *project->file, ignored)) {
    if (!node->is_on_demand()) {
      return fail(Fault::conflict, "the node on this state goes by " + theirs->string() +
                                       ", not by " + project->file->string() +
                                       "; give each config a `state` of its own");
    }
    static_cast<void>(node->post("/v1/yield"));
    while (node->get("/v1/status")) {
      std::this_thread::sleep_for(10ms);
    }
    return reach_node(call);
  }
  // A user does not know that an on-demand node is running, and would not think of reloading it.
  if (node->is_on_demand()) {
    if (const auto reloaded = node->post("/v1/reload"); !reloaded) {
      return reloaded.error().fault == Fault::unavailable ? reach_node(call) : failure_of(reloaded);
    }
  }
  return node;
}

}  // namespace troupe::cli
