// Commands that run a node, or that are about one which is running.

#include <map>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/node/serve.hpp"
#include "app/views/table.hpp"
#include "drivers/json.hpp"
#include "drivers/log.hpp"

namespace troupe::cli {
namespace {

std::string status_text(const View& status) {
  Table table{
      {"node", fmt::format("{} (pid {}{})", status.value("node", ""), status.value("pid", 0),
                           status.value("onDemand", false) ? ", on demand" : "")},
      {"paused", status.value("paused", false) ? "yes" : "no"}};
  for (const auto& count : status.at("runs").items()) {
    if (count.value() != 0 || count.key() == "queued" || count.key() == "running") {
      table.push_back({count.key(), count.value().dump()});
    }
  }
  return render(table);
}

std::string actors_text(const View& actors) {
  std::map<View, View> last_child;
  for (const auto& actor : actors) {
    last_child[actor.at("parent")] = actor.at("name");
  }
  std::map<View, std::string> indent;
  Table table{{"ACTOR", "STATE", "MAILBOX", "HANDLED", "RESTARTS", "UP", "DETAIL"}};
  for (const auto& actor : actors) {
    std::string branch;
    if (const auto& parent = actor.at("parent"); !parent.is_null()) {
      const bool last = last_child[parent] == actor.at("name");
      branch = indent[parent] + (last ? "└─ " : "├─ ");
      indent[actor.at("name")] = indent[parent] + (last ? "   " : "│  ");
    }
    table.push_back({branch + actor.value("name", ""), actor.value("state", ""),
                     actor.at("mailbox").dump(), actor.at("handled").dump(),
                     actor.at("restarts").dump(), actor.at("uptimeSeconds").dump() + 's',
                     actor.value("detail", "")});
  }
  return render(table);
}

Result<Done> run_node(const Invocation& call, NodeMode mode) try {
  const auto project = call.project();
  auto config = call.config();
  if (!project) {
    return failure_of(project);
  }
  configure_log(config ? config->log_format : find_log_format(*project));
  return config ? serve(*project, std::move(*config), mode) : failure_of(config);
} catch (const std::exception& error) {
  return fail(Fault::internal, error.what());
}

}  // namespace

Outcome node(const Invocation& call, NodeMode mode, std::optional<LogFormat> format) {
  start_log(format);
  const auto ended = run_node(call, mode);
  if (!ended && log_format() == LogFormat::json) {
    spdlog::error("{}", ended.error().message);
    return exit_for(ended.error());
  }
  return ended.map([](Done) { return Exit::success; });
}

Outcome status(const Invocation& call) {
  return running_node(call)
      .and_then([](ApiClient node) { return node.get("/v1/status"); })
      .map([&](const View& view) { return present(call, view, status_text(view)); });
}

Outcome reload(const Invocation& call) {
  return running_node(call)
      .and_then([](ApiClient node) { return node.post("/v1/reload"); })
      .map([&](const View& view) {
        for (const auto& notice : view.at("notices")) {
          tell("note: " + notice.get<std::string>());
        }
        return present(call, view, "reloaded");
      });
}

Outcome list_actors(const Invocation& call, const std::string& node) {
  return running_node(call)
      .and_then([&](ApiClient own) { return own.get(on_node("/v1/actors", node)); })
      .map([&](const View& view) { return present(call, view, actors_text(view)); });
}

Outcome kill_actor(const Invocation& call, const std::string& name, const std::string& node) {
  return running_node(call)
      .and_then([&](ApiClient own) {
        return own.post(on_node("/v1/actors/" + path_segment(name) + "/kill", node));
      })
      .map([&](const View& view) { return present(call, view, "killed " + name); });
}

}  // namespace troupe::cli
