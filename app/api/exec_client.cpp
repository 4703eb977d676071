#include "app/api/exec_client.hpp"

#include <thread>

#include <fmt/core.h>

#include "app/api/client.hpp"
#include "app/api/exec_json.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto poll_interval = 200ms;
constexpr auto node_timeout = 60s;

std::string request_body(const ExecCall& request, const std::string& id) {
  return to_text(Json{{"id", id},
                      {"argv", request.argv},
                      {"timeout", request.timeout},
                      {"node", request.node},
                      {"run", request.run},
                      {"attempt", request.attempt}});
}

// Every step can be repeated, so a step that a node left unanswered is sent again once a node is
// back.
class ExecSession {
 public:
  ExecSession(const ExecCall& request, const std::function<bool()>& cancelled, ApiClient node)
      : request_(request),
        cancelled_(cancelled),
        node_(std::move(node)),
        id_(request.id.value_or(RunId::generate().text)),
        path_("/v1/execs/" + id_) {}

  Result<ExecResult> run() {
    const auto ticket = post("/v1/execs", request_body(request_, id_));
    if (!ticket) {
      return failure_of(ticket);
    }
    if (read_receipt(*ticket).outcome.state == ExecState::waiting) {
      if (!request_.approve) {
        say(fmt::format("exec {0} waits for `troupe approve {0}` or `troupe deny {0}`", id_));
      } else if (!wants_cancel()) {
        if (auto resolved = post(path_ + "/resolve", R"({"decision": "allow-once"})"); !resolved) {
          return failure_of(resolved);
        }
      }
    }
    return await_result().map([&](ExecResult result) {
      result.replayed = request_.id && ticket->value("replayed", false);
      return result;
    });
  }

 private:
  Result<ExecResult> await_result() {
    const auto target = fmt::format("{}/result?waitMs={}", path_, poll_interval.count());
    for (bool cancel_sent = false;;) {
      if (wants_cancel() && !std::exchange(cancel_sent, true)) {
        if (const auto cancelling = post(path_ + "/cancel", ""); !cancelling) {
          return failure_of(cancelling);
        }
      }
      auto event = with_reconnect([&] { return node_.get(target); });
      if (!event) {
        return failure_of(event);
      }
      if (event->at("event") == "exec.finished" && event->value("id", "") == id_) {
        return read_finished(std::move(*event));
      }
    }
  }

  Result<View> post(const std::string& path, const std::string& body) {
    return with_reconnect([&] { return node_.post(path, body); });
  }

  Result<View> with_reconnect(const std::function<Result<View>()>& step) {
    std::optional<Clock::time_point> down_since;
    for (;;) {
      auto answer = step();
      if (answer || answer.error().fault != Fault::unavailable) {
        return answer;
      }
      if (!down_since) {
        down_since = Clock::now();
        say("the node does not answer; waiting for it to return");
      }
      if (!reconnect(*down_since + node_timeout)) {
        return fail(Fault::unavailable,
                    fmt::format("no node answers, and the exec may still be running; the same "
                                "command with `--id {}` gets its result",
                                id_));
      }
    }
  }

  bool reconnect(Clock::time_point give_up_at) {
    while (Clock::now() < give_up_at) {
      std::this_thread::sleep_for(poll_interval);
      if (request_.restart_node) {
        request_.restart_node();
      }
      if (auto node = ApiClient::connect(node_.address())) {
        node_ = std::move(*node);
        return true;
      }
      if (wants_cancel()) {
        break;
      }
    }
    return false;
  }

  bool wants_cancel() { return cancelling_ = cancelling_ || cancelled_(); }

  void say(const std::string& text) const {
    if (request_.progress) {
      request_.progress(text);
    }
  }

  const ExecCall& request_;
  const std::function<bool()>& cancelled_;
  ApiClient node_;
  std::string id_;
  std::string path_;  // This is used only after the node has validated the id.
  bool cancelling_ = false;
};

}  // namespace

Result<ExecResult> run_exec(const NodeAddress& address, const ExecCall& request,
                            const std::function<bool()>& cancelled) {
  // JSON would replace bytes that are not UTF-8, and so a different command would run.
  for (const auto& argument : request.argv) {
    if (reading::valid_utf8_bytes(argument) != argument.size()) {
      return fail(Fault::invalid, "an argument is not UTF-8; let `sh -c` make it with printf");
    }
  }
  return ApiClient::connect(address).and_then(
      [&](ApiClient node) { return ExecSession(request, cancelled, std::move(node)).run(); });
}

}  // namespace troupe
