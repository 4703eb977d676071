// These commands run a node, or ask one that is running.

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/node_text.hpp"
#include "app/node/serve.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"
#include "drivers/log.hpp"

namespace troupe::cli {
namespace {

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
      .map([&](const View& view) { return present(call, view, status_text(read_status(view))); });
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
      .map([&](const View& view) { return present(call, view, actors_text(read_actors(view))); });
}

Outcome kill_actor(const Invocation& call, const std::string& name, const std::string& node) {
  return running_node(call)
      .and_then([&](ApiClient own) {
        return own.post(on_node("/v1/actors/" + http::url_encoded(name) + "/kill", node));
      })
      .map([&](const View& view) { return present(call, view, "killed " + name); });
}

}  // namespace troupe::cli
