// The Loop, for changes that a person made.

#include <csignal>

#include <fmt/core.h>

#include "actors/outbox/chain_rules.hpp"
#include "app/chains/commands.hpp"
#include "app/chains/json_lines.hpp"
#include "app/chains/local_changes.hpp"
#include "app/cli/attendant.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/request_body.hpp"
#include "app/views/run_json.hpp"
#include "app/views/run_text.hpp"
#include "app/views/table.hpp"
#include "drivers/posix/signals.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

Result<std::string> diff_for(const ReviewOptions& options, const Config& config) {
  return local_changes(fs::absolute(options.folder), options.base, options.gate || config.loop.gate)
      .map([](LocalChanges changes) {
        tell("reviewing " + changes.scope +
             (changes.diff.empty() ? ", of which there are none" : ""));
        return std::move(changes.diff);
      });
}

Result<std::string> review_body(const Json& event, const std::string& diff,
                                const ReviewOptions& options) {
  Json body{{"folder", fs::absolute(options.folder)},
            {"events", Json::array({event})},
            {"diff", diff},
            {"gate", options.gate}};
  if (options.driver) {
    body["driver"] = *options.driver;
  }
  if (options.model) {
    body["model"] = *options.model;
  }
  if (options.executable) {
    body["executable"] = program_from_here(*options.executable);
  }
  auto text = to_text(body);
  if (text.size() > max_review_bytes) {
    return too_large_to_review();
  }
  return text;
}

struct Review {
  ApiClient node;
  std::string id;
};

// Leaves SIGINT blocked, so that a Ctrl-C from here on finds the run to cancel.
Result<Review> submit(const Invocation& call, const Json& event, const std::string& diff,
                      const ReviewOptions& options) {
  const auto body = review_body(event, diff, options);
  auto node = body ? reach_current_node(call) : failure_of(body);
  if (!node) {
    return failure_of(node);
  }
  block_signals({SIGINT});
  return node->post("/v1/reviews", *body).map([&](const View& record) {
    auto id = record.value("id", "");
    tell(fmt::format("run {} queued", id));
    return Review{std::move(*node), std::move(id)};
  });
}

// A run that was refused or cancelled may have no Loop at all.
View verdict_view(const RunRecord& run, const fs::path& state) {
  View view{{"run", run.id.text}};
  view.update(run.loop ? run_view(run, state).at("loop")
                       : View{{"state", LoopState::incomplete},
                              {"message", outcome_text(run.state, run.verdict)},
                              {"outcomes", View::array()}});
  return view;
}

Result<View> review_event(const Invocation& call, const Json& event, const ReviewOptions& options) {
  const auto declared = parse_declaration(to_text(event));
  if (!declared) {
    return fail(Fault::invalid, declared.error());
  }
  View line{{"kind", declared->kind}};
  auto submitted =
      call.config()
          .and_then([&](const Config& config) { return diff_for(options, config); })
          .and_then([&](const std::string& diff) { return submit(call, event, diff, options); });
  const auto verdict = std::move(submitted).and_then([&](Review review) {
    return await_run(call, std::move(review.node), review.id).and_then([&](const RunRecord& run) {
      return call.state().map([&](const fs::path& state) { return verdict_view(run, state); });
    });
  });
  line.update(verdict ? *verdict : View{{"error", verdict.error().message}});
  return Result<View>(tl::in_place, std::move(line));
}

}  // namespace

Outcome loop_matches(const Invocation& call, const std::string& kind) {
  return call.config().map([&](const Config& config) {
    View ids = View::array();
    Table table{{"PROMPT", "PASSES", "DRIVER", "MODEL"}};
    for (const auto& prompt : config.loop.chain_for({kind})) {
      ids.push_back(prompt.id);
      table.push_back({prompt.id, std::to_string(prompt.passes), prompt.driver.value_or("-"),
                       prompt.model ? prompt.model->name : "-"});
    }
    if (ids.empty()) {
      tell(config.loop.objection_to(kind).value_or("its rules have no prompts"));
    }
    return present(call, ids, ids.empty() ? "" : render(table));
  });
}

Outcome loop_run(const Invocation& call, const std::string& kind,
                 const std::optional<std::string>& summary, const ReviewOptions& options) {
  forget_the_hooks_repository();
  const auto diff = call.config().and_then([&](const Config& config) -> Result<std::string> {
    // A hook with a mistyped kind would pass for ever.
    if (const auto objection = config.loop.objection_to(kind); objection && options.gate) {
      return fail(Fault::invalid, *objection);
    }
    return diff_for(options, config);
  });
  if (!diff || diff->empty()) {
    return diff.map([&](const auto&) { return present(call, View{{"loop", nullptr}}, ""); });
  }
  const Json event{{"kind", kind}, {"summary", summary.value_or("")}};
  return submit(call, event, *diff, options).and_then([&](Review review) {
    return attend_run(call, std::move(review.node), review.id);
  });
}

Outcome loop_watch(const Invocation& call, const ReviewOptions& options) {
  if (const auto config = call.config(); !config) {
    return failure_of(config);
  }
  forget_the_hooks_repository();
  read_json_lines(max_event_bytes >> 10, [&](const Result<Json>& event) {
    const auto line = event ? review_event(call, *event, options) : failure_of(event);
    print_json_line(line ? *line : View{{"error", line.error().message}});
    // A Ctrl-C that has cancelled the review ends the command here.
    const auto interrupts = block_signals({SIGINT});
    ::pthread_sigmask(SIG_UNBLOCK, &interrupts, nullptr);
  });
  return Exit::success;
}

}  // namespace troupe::cli
