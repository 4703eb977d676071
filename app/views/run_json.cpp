#include "app/views/run_json.hpp"

#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

constexpr std::size_t max_report_bytes = 1UL << 20;

View time_view(const std::optional<Instant>& instant) {
  return instant ? View(format_instant(*instant)) : View();
}

View message_view(const std::string& message) { return message.empty() ? View() : View(message); }

View outcome_view(RunState state, const std::optional<Verdict>& verdict) {
  const auto end = verdict.value_or(Verdict{});
  return {{"state", state},
          {"reason", verdict ? View(end.reason) : View()},
          {"message", message_view(end.message)},
          {"exitCode", end.exit_code},
          {"signal", end.signal}};
}

View attempt_view(const RunId& run, const AttemptRecord& attempt, const fs::path& state) {
  View view{{"number", attempt.number}};
  view.update(outcome_view(attempt.state, attempt.verdict));
  view.update({{"node", attempt.node},
               {"dir", AttemptFolder(state, {run, attempt.number}).root().string()},
               {"pid", attempt.pids ? View(attempt.pids->worker) : View()},
               {"keeperPid", attempt.pids ? View(attempt.pids->keeper) : View()},
               {"startedAt", time_view(attempt.started_at)},
               {"endedAt", time_view(attempt.ended_at)},
               {"usage", usage_view(attempt.usage)}});
  return view;
}

View event_view(const Event& event) {
  return {{"at", time_view(event.at)},
          {"event", event.kind},
          {"attempt", event.attempt},
          {"state", event.state},
          {"reason", event.reason},
          {"message", message_view(event.message)},
          {"by", event.by}};
}

View ids_view(const std::vector<RunId>& ids) {
  View list = View::array();
  for (const auto& id : ids) {
    list.push_back(id.text);
  }
  return list;
}

View outcomes_view(const std::vector<PromptOutcome>& outcomes) {
  View list = View::array();
  for (const auto& [prompt, passes, blockers, faults, passing] : outcomes) {
    list.push_back({{"prompt", prompt},
                    {"passing", passing},
                    {"blockers", blockers},
                    {"faults", faults},
                    {"passes", ids_view(passes)}});
  }
  return list;
}

View loop_view(const LoopRecord& loop) {
  View repairs = View::array();
  for (const auto& [outcomes, repair] : loop.rounds) {
    repairs.push_back({{"run", repair.text}, {"outcomes", outcomes_view(outcomes)}});
  }
  return {{"state", loop.state},    {"message", message_view(loop.message)},
          {"gate", loop.plan.gate}, {"outcomes", outcomes_view(loop.outcomes)},
          {"repairs", repairs},     {"unmatched", loop.unmatched}};
}

View family_view(const RunRecord& run) {
  const auto& [role, root, parent, depth, prompt] = run.lineage;
  View refusals = View::array();
  for (const auto& [file, reason, message] : run.refusals) {
    refusals.push_back({{"file", file}, {"reason", reason}, {"message", message}});
  }
  return {{"source", run.origin.source},
          {"role", role},
          {"root", root.text},
          {"parent", parent ? View(parent->text) : View()},
          {"depth", depth},
          {"prompt", prompt},
          {"children", ids_view(run.children)},
          {"refusals", refusals},
          {"loop", run.loop ? loop_view(*run.loop) : View()},
          {"familyUsage", run.family_usage ? usage_view(*run.family_usage) : View()}};
}

}  // namespace

View usage_view(const Usage& usage) {
  return {{"turns", usage.turns},
          {"inputTokens", usage.input_tokens},
          {"outputTokens", usage.output_tokens},
          {"cacheReadTokens", usage.cache_read_tokens},
          {"cacheWriteTokens", usage.cache_write_tokens},
          {"costUsd", usage.cost_usd},
          {"estimated", usage.estimated}};
}

View changes_view(const Changes& changes) {
  return {{"state", changes.state},       {"files", changes.files},
          {"withheld", changes.withheld}, {"conflicts", changes.conflicts},
          {"hidden", changes.hidden},     {"otherBranches", changes.other_branches},
          {"branch", changes.branch},     {"pullRequest", changes.pull_request},
          {"draft", changes.draft},       {"message", message_view(changes.message)}};
}

View run_view(const RunRecord& run, const fs::path& state) {
  View view{{"id", run.id.text},
            {"key", run.key},
            {"trigger", run.origin.trigger},
            {"kind", run.hosted ? run.hosted->forge.text : "local"},
            {"driver", run.driver},
            {"flow", run.flow},
            {"command", run.command},
            {"folder", run.folder}};
  if (run.hosted) {
    view["repository"] = run.hosted->repository;
  }
  if (const auto& about = run.about) {
    view[about->kind == SubjectKind::issue ? "issue" : "pullRequest"] = about->number;
  }
  view.update(outcome_view(run.state, run.verdict));
  const bool started = !run.attempts.empty();
  view.update({{"node", started ? View(run.attempts.back().node) : View()},
               {"scheduledFor", time_view(run.origin.scheduled_for)},
               {"createdAt", time_view(run.created_at)},
               {"startedAt", started ? time_view(run.attempts.front().started_at) : View()},
               {"retryAt", time_view(run.retry_at)},
               {"heldUntil", time_view(run.held_until)},
               {"endedAt", time_view(run.ended_at)},
               {"waiting", started ? message_view(run.attempts.back().waiting) : View()},
               {"usage", usage_view(total_usage(run))},
               {"attempts", View::array()}});
  for (const auto& attempt : run.attempts) {
    view["attempts"].push_back(attempt_view(run.id, attempt, state));
  }
  view.update({{"refusedHosts", refused_hosts(run)}, {"changes", changes_view(run.changes)}});
  view.update(family_view(run));
  return view;
}

View runs_view(const std::vector<RunRecord>& runs, const fs::path& state) {
  View list = View::array();
  for (const auto& run : runs) {
    list.push_back(run_view(run, state));
  }
  return list;
}

View history_view(const RunHistory& history, const fs::path& state,
                  const std::optional<std::string>& report) {
  auto view = run_view(history.run, state);
  view["report"] = report;
  view["members"] = runs_view(history.members, state);
  view["behind"] = history.behind ? View(history.behind->text) : View();
  auto& timeline = view["timeline"] = View::array();
  for (const auto& event : history.timeline) {
    timeline.push_back(event_view(event));
  }
  return view;
}

std::optional<std::string> read_report(const RunRecord& run, const fs::path& state) {
  // Secrets in it are masked only at the end.
  if (run.attempts.empty() || run.state == RunState::running) {
    return std::nullopt;
  }
  const AttemptFolder folder(state, {run.id, run.attempts.back().number});
  return read_regular_file(folder.report(), max_report_bytes);
}

}  // namespace troupe
