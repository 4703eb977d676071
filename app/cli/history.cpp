#include "app/cli/history.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include <fmt/core.h>

#include "app/api/client.hpp"
#include "app/cli/output.hpp"
#include "app/node/state_folder.hpp"
#include "app/views/family_text.hpp"
#include "app/views/run_json.hpp"
#include "app/views/run_text.hpp"
#include "drivers/json.hpp"
#include "drivers/runtime/attempt_folder.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

// The last attempt's end is the run's, which is told once, as the result.
bool is_progress(const std::vector<Event>& timeline, std::size_t index) {
  using enum EventKind;
  const auto kind = timeline[index].kind;
  if (kind == attempt_ended) {
    return index + 1 < timeline.size() && timeline[index + 1].kind == retry_scheduled;
  }
  return kind == held || kind == manual_required || kind == started || kind == adopted ||
         kind == retry_scheduled || kind == cancel_requested || kind == outbox_read;
}

const RunRecord* awaiting_a_person(const RunHistory& history) {
  const auto member =
      std::ranges::find(history.members, RunState::manual_required, &RunRecord::state);
  if (member != history.members.end()) {
    return &*member;
  }
  return history.run.state == RunState::manual_required ? &history.run : nullptr;
}

bool is_at_rest(const RunHistory& history, Until until) {
  return history.run.changes.state != ChangeState::pending ||
         (until == Until::settled_or_manual && awaiting_a_person(history) != nullptr);
}

// Tells what is new since the last look.
class Narrator {
 public:
  void operator()(const RunHistory& seen) {
    for (; told_ < seen.timeline.size(); ++told_) {
      if (is_progress(seen.timeline, told_)) {
        tell(fmt::format("run {} {}", seen.run.id.text, event_text(seen.timeline[told_])));
      }
    }
    if (std::exchange(behind_, seen.behind) != seen.behind) {
      tell(waiting_text(seen));
    }
    for (const auto& member : seen.members) {
      if (member.state != RunState::queued &&
          std::exchange(states_[member.id], member.state) != member.state) {
        tell(fmt::format("  {} {} {} {}", name_of(member.lineage.role), member.id.text,
                         member.lineage.prompt.value_or(member.flow.value_or("run")),
                         outcome_text(member.state, member.verdict)));
      }
    }
  }

 private:
  std::size_t told_ = 0;
  std::optional<RunId> behind_;
  std::map<RunId, RunState> states_;
};

void tell_next_step(const RunRecord& run, const std::filesystem::path& state) {
  const AttemptFolder folder(state, {run.id, run.attempts.back().number});
  tell(
      fmt::format("The driver \"{}\" starts nothing; --driver chooses one that does.\n"
                  "The prompt is in {}\nWhen the work is done, run:\n"
                  "  troupe collect {} --status completed",
                  run.driver, folder.prompt().string(), run.id.text));
}

Exit conclude(const Invocation& call, const RunHistory& history, const std::filesystem::path& state,
              const std::optional<std::string>& report) {
  const auto& run = history.run;
  present(call, history_view(history, state, report), report.value_or(""));
  tell(fmt::format("run {} {}", run.id.text, outcome_text(run.state, run.verdict)));
  tell(follow_ups_text(history) + changes_text(run) + hosts_text(run));
  if (const auto* waiting = awaiting_a_person(history)) {
    tell_next_step(*waiting, state);
    // A gate has not passed for as long as it waits.
    return run.loop && run.loop->plan.gate ? Exit::unsuccessful : Exit::success;
  }
  if (run.loop && holds_changes_back(run.loop->state)) {
    return Exit::unsuccessful;
  }
  switch (run.state) {
    case RunState::completed: return is_kept_back(run.changes) ? Exit::unsuccessful : Exit::success;
    case RunState::refused: return Exit::refused;
    default: return Exit::unsuccessful;
  }
}

}  // namespace

// A config that is broken elsewhere still leads to a SQLite store.
Result<History> History::open(const Invocation& call) {
  const auto config = call.config();
  const auto state = config ? config->state : call.state();
  if (!state) {
    return failure_of(state);
  }
  if (std::error_code missing; !config && std::filesystem::exists(identity_in(*state), missing)) {
    return failure_of(config);
  }
  const auto cluster = config ? config->cluster : std::nullopt;
  auto store = cluster ? Store::open(*config, sql::Access::read_only)
                       : Store::open(*state, sql::Access::read_only);
  if (!store) {
    return failure_of(store);
  }
  return History{*state, std::move(*store), cluster ? cluster->name : ""};
}

std::optional<std::string> History::other_node_of(const RunRecord& run, int attempt) const {
  const auto found = std::ranges::find(run.attempts, attempt, &AttemptRecord::number);
  return node.empty() || found == run.attempts.end() || found->node == node
             ? std::nullopt
             : std::optional(found->node);
}

std::optional<std::string> History::report_of(const RunRecord& run) const {
  const auto other = other_node_of(run, static_cast<int>(run.attempts.size()));
  if (!other || run.state == RunState::running) {
    return read_report(run, state);
  }
  const auto record = ApiClient::connect(state).and_then(
      [&](ApiClient own) { return own.get(on_node("/v1/runs/" + run.id.text, *other)); });
  if (!record) {
    tell(fmt::format("any report is on {}: {}", *other, record.error().message));
  }
  return record && record->at("report").is_string() ? std::optional(record->value("report", ""))
                                                    : std::nullopt;
}

Result<RunHistory> History::await_rest(
    const std::string& id, Until until,
    const std::function<Result<Done>(const RunHistory&)>& on_look) {
  auto found = find(id);
  for (auto pause = 5ms; found && !is_at_rest(*found, until);
       pause = std::min(pause + pause / 4, 200ms)) {
    if (const auto going_on = on_look(*found); !going_on) {
      return failure_of(going_on);
    }
    std::this_thread::sleep_for(pause);
    // A run goes on while its database restarts.
    if (auto again = find(found->run.id.text); again || again.error().fault != Fault::unavailable) {
      found = std::move(again);
    }
  }
  return found;
}

Outcome follow_run(const Invocation& call, const std::string& id, Until until,
                   const std::function<Result<Done>()>& between_looks) {
  auto history = History::open(call);
  if (!history) {
    return failure_of(history);
  }
  Narrator tell_progress;
  return history
      ->await_rest(id, until,
                   [&](const RunHistory& seen) {
                     tell_progress(seen);
                     return between_looks();
                   })
      .map([&](const RunHistory& seen) {
        tell_progress(seen);
        return conclude(call, seen, history->state, history->report_of(seen.run));
      });
}

}  // namespace troupe::cli
