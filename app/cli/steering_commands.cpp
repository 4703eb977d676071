// This file has the commands `continue` and `say`.

#include <csignal>

#include <fmt/core.h>

#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/request_body.hpp"
#include "app/cli/run_waiter.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/signals.hpp"

namespace troupe::cli {
namespace {

// Anything but a number goes to the node as text, whose error then says what is wanted.
Json as_number(const std::string& word) {
  auto number = Json::parse(word, nullptr, false);
  return number.is_number() ? number : Json(word);
}

Result<std::string> continue_body(const ContinueOptions& options) {
  auto body = Json::object();
  if (options.task) {
    body["task"] = *options.task;
  }
  if (options.usd) {
    body["usd"] = as_number(*options.usd);
  }
  if (options.turns) {
    body["turns"] = as_number(*options.turns);
  }
  return exact_text(body);
}

}  // namespace

Outcome continue_run(const Invocation& call, const std::string& id,
                     const ContinueOptions& options) {
  const auto body = continue_body(options);
  auto node = body ? reach_current_node(call) : failure_of(body);
  block_signals({SIGINT});
  const auto record = node ? node->post("/v1/runs/" + http::url_encoded(id) + "/continue", *body)
                           : failure_of(node);
  if (!record) {
    return failure_of(record);
  }
  const auto next = record->value("id", "");
  const auto earlier = record->value("continues", "");
  if (record->value("replayed", false)) {
    tell(fmt::format("run {} has been continued as run {}, so nothing new was submitted", earlier,
                     next));
  } else if (!options.detach) {
    tell(fmt::format("run {} queued, to continue run {}", next, earlier));
  }
  return options.detach ? present(call, *record, next)
                        : wait_and_report(call, std::move(*node), next);
}

Outcome say(const Invocation& call, const std::string& id, const std::string& text) {
  const auto body = exact_text(Json{{"text", text}});
  auto node = body ? reach_node(call) : failure_of(body);
  return (node ? node->post("/v1/runs/" + http::url_encoded(id) + "/say", *body) : failure_of(node))
      .map([&](const View& run) {
        return present(
            call, run,
            fmt::format("run {} gets the message before its next model call", run.value("id", "")));
      });
}

}  // namespace troupe::cli
