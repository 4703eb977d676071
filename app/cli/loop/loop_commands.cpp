// This file has the `loop` commands, which review changes that a person made.

#include <csignal>

#include <fmt/core.h>

#include "actors/outbox/chain_rules.hpp"
#include "app/api/run_json.hpp"
#include "app/cli/command_groups.hpp"
#include "app/cli/json_lines.hpp"
#include "app/cli/loop/local_changes.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/request_body.hpp"
#include "app/cli/run_waiter.hpp"
#include "app/cli/text/run_text.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/posix/signals.hpp"

namespace troupe::cli {
namespace {

struct ReviewOptions {
  std::string folder = ".";
  std::optional<std::string> base;
  bool gate = false;
  std::optional<std::string> driver;
  std::optional<std::string> executable;
  std::optional<std::string> model;
};

namespace fs = std::filesystem;

Result<std::string> diff_for(const ReviewOptions& options, const Config& config) {
  return local_changes(fs::absolute(options.folder), options.base, options.gate || config.loop.gate)
      .map([](LocalChanges changes) {
        tell("reviewing " + changes.scope +
             (changes.diff.empty() ? ", of which there are none" : ""));
        return std::move(changes.diff);
      });
}

Result<std::string> review_body(const Invocation& call, const Json& event, const std::string& diff,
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
    const auto program = program_for_node(call, *options.executable);
    if (!program) {
      return failure_of(program);
    }
    body["executable"] = *program;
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
  const auto body = review_body(call, event, diff, options);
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
  clear_git_hook_variables();
  const auto diff = call.config().and_then([&](const Config& config) -> Result<std::string> {
    // A gate refuses an unknown kind, or else a hook with a typo would always pass.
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
    return wait_and_report(call, std::move(review.node), review.id);
  });
}

Outcome loop_watch(const Invocation& call, const ReviewOptions& options) {
  if (const auto config = call.config(); !config) {
    return failure_of(config);
  }
  clear_git_hook_variables();
  read_json_lines(max_event_bytes >> 10, [&](const Result<Json>& event) {
    const auto line = event ? review_event(call, *event, options) : failure_of(event);
    print_json_line(line ? *line : View{{"error", line.error().message}});
    // A Ctrl-C that has cancelled the review ends the command here.
    const auto interrupts = block_signals({SIGINT});
    ::pthread_sigmask(SIG_UNBLOCK, &interrupts, nullptr);
  });
  return Exit::success;
}

constexpr const char* about_kind = "A kind of change, such as major-change";

void add_review_options(Syntax command, ReviewOptions& given) {
  command.option("FOLDER", given.folder, about_folder)
      .existing_folder()
      .option("--base", given.base, "Review what changed since this revision; by default upstream")
      .flag("--gate", given.gate, "Stop at the first prompt that does not pass, as blocked")
      .option("--driver", given.driver, "The runtime driver of the passes")
      .option("--executable", given.executable, "The program that the driver starts")
      .takes(usage::Takes::file)
      .option("--model", given.model, "PROVIDER/MODEL");
}

}  // namespace

void add_loop_commands(Syntax troupe) {
  auto loop = troupe.command("loop", "Put changes through the chain of reviews").only_local();
  auto& kind = loop.keep<std::string>();
  auto& summary = loop.keep<std::optional<std::string>>();
  auto& given = loop.keep<ReviewOptions>();
  loop.command("matches", "Show the prompts that a kind of change leads to, and run nothing",
               [&](const auto& call) { return loop_matches(call, kind); })
      .option("KIND", kind, about_kind)
      .required();
  add_review_options(
      loop.command("run", "Review a folder's changes, and wait for the verdict",
                   [&](const auto& call) { return loop_run(call, kind, summary, given); })
          .option("KIND", kind, about_kind)
          .required()
          .option("--summary", summary, "What the changes are for"),
      given);
  add_review_options(loop.command("watch", "Review for each event on standard input, as JSON lines",
                                  [&](const auto& call) { return loop_watch(call, given); }),
                     given);
}

}  // namespace troupe::cli
