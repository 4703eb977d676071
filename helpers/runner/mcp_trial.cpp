#include "helpers/runner/mcp_trial.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <poll.h>

#include "drivers/keeper/gateway_protocol.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/line_splitter.hpp"
#include "drivers/posix/signals.hpp"
#include "helpers/runner/mcp_launcher.hpp"
#include "helpers/runner/mcp_process.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// The runner gives a sign of life this often while it waits, since `startTimeout` is the limit.
constexpr Duration trial_pulse = 100ms;

// A server gets this long to exit at the end of its input, so that it can give up its locks.
constexpr Duration mcp_exit_grace = 1s;

class McpTrial {
 public:
  explicit McpTrial(const RunnerOrders& orders) : orders_(orders) {}

  std::optional<std::string> run(const std::vector<std::string>& env, const SecretMask& mask) {
    for (const auto& server : orders_.mcp) {
      start(server, env, mask);
    }
    if (std::ranges::any_of(orders_.mcp, &McpPlan::is_remote)) {
      write_all(runner_fd::gateway, gateway_order::try_mcp_servers);
    }
    while (!failure_ && started_.size() < orders_.mcp.size()) {
      pump();
      std::ranges::for_each(orders_.mcp, [this](const McpPlan& server) { look_at(server); });
    }
    stop_processes();
    return failure_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void start(const McpPlan& server, const std::vector<std::string>& env, const SecretMask& mask) {
    if (server.is_remote()) {
      return;
    }
    auto& process = processes_.try_emplace(server.name, server, mask).first->second;
    const auto begun = write_mcp_launch(server, env, orders_.secret_variables).and_then([&](Done) {
      return process.start(env);
    });
    if (!begun) {
      note_outcome(server.name, "could not be started: " + begun.error().message);
    }
  }

  void pump() {
    std::vector<pollfd> fds{{.fd = runner_fd::gateway, .events = POLLIN},
                            {.fd = child_signals_.get(), .events = POLLIN}};
    for (const auto& [name, process] : processes_) {
      process.watch(fds);
    }
    ::poll(fds.data(), fds.size(), static_cast<int>(trial_pulse.count()));
    write_all(runner_fd::report, "\n");
    read_chunk(child_signals_);
    if (fds.front().revents != 0) {
      read_gateway();
    }
    for (auto& [name, process] : processes_) {
      process.pump();
    }
  }

  void read_gateway() {
    const auto byte = read_up_to(runner_fd::gateway, 1);
    if (byte.empty() && !failure_) {
      failure_ = "the gateway ended while the MCP servers were starting";
    }
    gateway_lines_.feed(byte, [this](std::string_view line) {
      const auto blank = line.find(' ');
      note_outcome(std::string(line.substr(0, blank)), std::string(line.substr(blank + 1)));
    });
  }

  void look_at(const McpPlan& server) {
    const auto process = processes_.find(server.name);
    const bool is_local = process != processes_.end();
    if (const auto outcome = is_local ? process->second.outcome() : std::nullopt) {
      note_outcome(server.name, *outcome);
    } else if (!started_.contains(server.name) && Clock::now() - began_ >= server.start_timeout) {
      note_outcome(server.name, "did not answer `initialize` within its `startTimeout` of " +
                                    format_duration(server.start_timeout) +
                                    (is_local ? process->second.last_words() : ""));
    }
  }

  // An empty text stands for a server that has started.
  void note_outcome(const std::string& name, const std::string& failure) {
    if (failure.empty()) {
      started_.insert(name);
    } else if (!failure_) {
      failure_ = "the MCP server \"" + name + "\" " + failure;
    }
  }

  void stop_processes() {
    for (auto& [name, process] : processes_) {
      process.close_input();
    }
    const auto runs = [](const auto& entry) { return entry.second.is_running(); };
    const auto deadline = Clock::now() + mcp_exit_grace;
    while (!failure_ && std::ranges::any_of(processes_, runs) && Clock::now() < deadline) {
      pump();
    }
    processes_.clear();
  }

  const RunnerOrders& orders_;
  Clock::time_point began_ = Clock::now();
  Fd child_signals_ = signal_descriptor({SIGCHLD});
  std::map<std::string, McpProcess> processes_;
  LineSplitter gateway_lines_{64UL << 10};
  std::set<std::string> started_;
  std::optional<std::string> failure_;
};

}  // namespace

std::optional<std::string> try_mcp_servers(const RunnerOrders& orders,
                                           const std::vector<std::string>& env,
                                           const SecretMask& mask) {
  return McpTrial(orders).run(env, mask);
}

}  // namespace troupe
