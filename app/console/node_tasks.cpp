// This file sends the console's tasks and controls to the node.

#include <thread>

#include <fmt/core.h>

#include "app/api/client.hpp"
#include "app/console/background_tasks.hpp"
#include "app/console/cluster_actors.hpp"
#include "app/console/layout/answers.hpp"
#include "app/console/run_reading.hpp"
#include "app/text/text.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json_members.hpp"
#include "messages/ids.hpp"

namespace troupe::console {
namespace {

using namespace std::chrono_literals;

constexpr int submit_tries = 3;

Answer refusal(const Failure& failure) { return {.verdict = failure.message, .good = false}; }

// Follows a run from its submission to its answer, across restarts of the node.
class TaskRun {
 public:
  explicit TaskRun(const BackgroundTask& background) : background_(background) {}

  Answer run() {
    if (const auto submitted = submit(); !submitted) {
      return refusal(submitted.error());
    }
    for (auto pause = 10ms; background_.stop != StopRequest::leave;
         pause = std::min(pause * 2, 300ms)) {
      auto answer = poll();
      if (!answer && answer.error().fault != Fault::unavailable) {
        return refusal(answer.error());
      }
      if (!answer) {
        reconnect();
      } else if (*answer) {
        return **answer;
      }
      std::this_thread::sleep_for(pause);
    }
    return {};
  }

 private:
  // The request has a key, so it can be sent again after a lost answer and start nothing twice.
  Result<Done> submit() {
    const View body{{"task", background_.input.text},
                    {"folder", background_.input.folder},
                    {"key", "console-" + RunId::generate().text}};
    Result<View> record = fail(Fault::unavailable, "");
    for (int tries = 0;
         tries < submit_tries && !record && record.error().fault == Fault::unavailable; ++tries) {
      node_ = background_.context.reach_node();
      if (!node_) {
        return failure_of(node_);
      }
      on_demand_ = node_->is_on_demand();
      record = node_->post("/v1/runs", body.dump());
    }
    return record.map([&](const View& run) {
      id_ = read_run(run).id.text;
      tell("submitted");
      return Done{};
    });
  }

  Result<std::optional<Answer>> poll() {
    if (!node_) {
      return fail(Fault::unavailable, "");
    }
    if (background_.stop == StopRequest::cancel && !cancelled_) {
      const auto taken = node_->post("/v1/runs/" + id_ + "/cancel");
      // A conflict means that the run had just ended.
      cancelled_ = taken || taken.error().fault == Fault::conflict;
    }
    return open_run(*node_, id_).map([&](const OpenedRun& detail) {
      tell(task_status(detail));
      return task_answer(detail);
    });
  }

  // Only an on-demand node is started again. A service is left to its operator.
  void reconnect() {
    tell(fmt::format("run {}: waiting for the node to return", id_.substr(0, 8)));
    node_ = on_demand_ ? background_.context.reach_node()
                       : ApiClient::connect(background_.context.node);
  }

  void tell(std::string status) { background_.tell({.status = std::move(status), .run = id_}); }

  const BackgroundTask& background_;
  Result<ApiClient> node_ = fail(Fault::unavailable, "");
  std::string id_;
  bool on_demand_ = false;
  bool cancelled_ = false;
};

struct Call {
  std::string path;
  std::string_view done;  // The {} takes the id in the answer, or else the subject.
  std::string body;
};

Call call_for(const Control& control) {
  const auto subject = http::url_encoded(control.subject);
  const auto run = "/v1/runs/" + subject;
  const auto exec = "/v1/execs/" + subject;
  switch (control.verb) {
    case Verb::pause: return {"/v1/pause", "paused: attempts under way go on, and no other starts"};
    case Verb::resume:
      return control.subject.empty() ? Call{"/v1/resume", "resumed"}
                                     : Call{"/v1/resume", "resumed the rule {}",
                                            View{{"trigger", control.subject}}.dump()};
    case Verb::reload: return {"/v1/reload", "reloaded"};
    case Verb::cancel: return {run + "/cancel", "cancelling run {}"};
    case Verb::retry: return {run + "/retry", "run {} is queued again"};
    case Verb::go_on:
      return {run + "/continue", "run {} goes on with it", View{{"task", control.text}}.dump()};
    case Verb::say:
      return {run + "/say", "run {} gets the message", View{{"text", control.text}}.dump()};
    case Verb::apply: return {run + "/apply", "asked to apply the changes of run {}"};
    case Verb::undo: return {run + "/undo", "asked to undo the changes of run {}"};
    case Verb::dismiss: return {run + "/dismiss", "dismissed run {}"};
    case Verb::collect:
      return {run + "/collect", "run {} is completed", R"({"status": "completed"})"};
    case Verb::approve:
      return {exec + "/resolve", "approved exec {}", R"({"decision": "allow-once"})"};
    case Verb::deny: return {exec + "/resolve", "denied exec {}", R"({"decision": "deny"})"};
    case Verb::kill: return {actor_target(control.subject, "kill"), "killed {}"};
    case Verb::fire: break;
  }
  return {"/v1/runs", "run {} is queued", View{{"trigger", control.subject}}.dump()};
}

// The node would refuse the task too, but only after the user had been asked to confirm it.
Result<Done> check_may_start_tasks(ApiClient& node) {
  return node.get("/v1/session").and_then([](const View& session) -> Result<Done> {
    const auto role = lenient::text_of(lenient::member(lenient::member(session, "user"), "role"));
    if (role != "admin") {
      return fail(
          Fault::forbidden,
          fmt::format("a task needs the role admin, and TROUPE_TOKEN has the role {}", role));
    }
    return Done{};
  });
}

}  // namespace

Answer run_task(const BackgroundTask& background) { return TaskRun(background).run(); }

// A remote node cannot see this machine's folders, so its tasks run in its own project.
Result<TaskTerms> find_terms(const SessionContext& context) {
  const auto here = context.folder.string();
  if (!context.is_remote() && narrow(widen(here)) != here) {
    return fail(Fault::invalid, "the name of the current folder is not UTF-8");
  }
  return context.reach_node()
      .and_then([&](ApiClient node) {
        const auto allowed = context.is_remote() ? check_may_start_tasks(node) : Done{};
        return allowed ? node.get("/v1/defaults") : failure_of(allowed);
      })
      .map(read_defaults)
      .map([&](const RunDefaults& defaults) {
        return TaskTerms{context.is_remote() ? defaults.root.string() : here, defaults};
      });
}

Answer send_control(const SessionContext& context, const Control& control) {
  const auto call = call_for(control);
  const auto answer = ApiClient::connect(context.node).and_then([&](ApiClient node) {
    return node.post(call.path, call.body);
  });
  if (!answer) {
    return refusal(answer.error());
  }
  if (answer->is_object() && answer->value("alreadyResolved", false)) {
    return refusal({Fault::conflict, fmt::format("exec {} was settled before, and is {}",
                                                 control.subject, answer->value("status", ""))});
  }
  const auto id = read_run(*answer).id.text;
  auto verdict = fmt::format(fmt::runtime(call.done), id.empty() ? control.subject : id);
  for (const auto& notice : lenient::member(*answer, "notices")) {
    verdict += "\nnote: " + notice.get<std::string>();
  }
  return {.verdict = verdict};
}

}  // namespace troupe::console
