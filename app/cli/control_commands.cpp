// These commands change something. Each starts an on-demand node if none is running.

#include <fmt/core.h>

#include "app/api/trigger_json.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe::cli {
namespace {

Result<View> post(const Invocation& call, const std::string& path, const std::string& body = "") {
  return reach_node(call).and_then([&](ApiClient node) { return node.post(path, body); });
}

Outcome act_on_run(const Invocation& call, const std::string& id, const char* action,
                   const std::string& body = "") {
  return post(call, fmt::format("/v1/runs/{}/{}", http::url_encoded(id), action), body)
      .map([&](const View& run) {
        const auto state = run.value("state", "");
        const bool is_stopping =
            state == "running" || (state == "completed" && action == std::string_view("cancel"));
        if (is_stopping && !call.json && run.value("command", View()).is_null()) {
          tell(fmt::format("Once it has ended, `troupe continue {}` goes on with its work.",
                           run.value("root", "")));
        }
        return present(call, run,
                       fmt::format("run {} is {}", run.value("id", ""),
                                   is_stopping ? "being stopped" : state));
      });
}

Outcome resume_rule(const Invocation& call, const std::string& rule) {
  return post(call, "/v1/resume", to_text(Json{{"trigger", rule}})).map([&](const View& answer) {
    std::string text;
    for (const auto& pause : read_resumed(answer)) {
      text += fmt::format("resumed {} on {}\n", rule, printable_line(pause.repository));
    }
    return present(call, answer, text.empty() ? rule + " was not paused anywhere" : text);
  });
}

}  // namespace

Outcome cancel(const Invocation& call, const std::string& id) {
  return act_on_run(call, id, "cancel");
}

Outcome retry(const Invocation& call, const std::string& id) {
  auto outcome =
      reach_current_node(call).and_then([&](ApiClient) { return act_on_run(call, id, "retry"); });
  if (outcome && !call.json) {
    tell("It keeps the settings that it was stored with. For changed ones, start a new run.");
  }
  return outcome;
}

Outcome collect(const Invocation& call, const std::string& id,
                const std::optional<std::string>& status) {
  return act_on_run(call, id, "collect", status ? to_text(Json{{"status", *status}}) : "");
}

Outcome pause(const Invocation& call) {
  return post(call, "/v1/pause").map([&](const View& status) {
    return present(call, status, "paused: running attempts go on, and no other starts");
  });
}

Outcome resume(const Invocation& call, const std::optional<std::string>& trigger) {
  if (trigger) {
    return resume_rule(call, *trigger);
  }
  return post(call, "/v1/resume").map([&](const View& status) {
    return present(call, status, "resumed");
  });
}

}  // namespace troupe::cli
