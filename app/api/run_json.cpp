#include "app/api/run_json.hpp"

#include <set>

#include "app/api/shape.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t max_report_bytes = 1UL << 20;

constexpr auto usage_shape = [](auto& json, auto& usage) {
  json("turns", usage.turns);
  json("inputTokens", usage.input_tokens);
  json("outputTokens", usage.output_tokens);
  json("cacheReadTokens", usage.cache_read_tokens);
  json("cacheWriteTokens", usage.cache_write_tokens);
  json("costUsd", usage.cost_usd);
  json("estimated", usage.estimated);
};

constexpr auto unlisted_shape = [](auto& json, auto& unlisted) {
  json("files", unlisted.files);
  json("withheld", unlisted.withheld);
  json("conflicts", unlisted.conflicts);
  json("hidden", unlisted.hidden);
};

constexpr auto changes_shape = [](auto& json, auto& changes) {
  json("state", changes.state);
  json("files", changes.files);
  json("withheld", changes.withheld);
  json("conflicts", changes.conflicts);
  json("hidden", changes.hidden);
  json("unlisted", changes.unlisted, unlisted_shape);
  json("otherBranches", changes.other_branches);
  json("branch", changes.branch);
  json("pullRequest", changes.pull_request);
  json("fate", changes.fate);
  json("draft", changes.draft);
  json.null_if_empty("message", changes.message);
};

constexpr auto skipped_shape = [](auto& json, auto& skipped) {
  json("repository", skipped.repository);
  json("reason", skipped.reason);
  json("message", skipped.message);
};

constexpr auto event_shape = [](auto& json, auto& event) {
  json("at", event.at);
  json("event", event.kind);
  json("attempt", event.attempt);
  json("state", event.state);
  json("reason", event.reason);
  json.null_if_empty("message", event.message);
  json("by", event.by);
  json.null_if_empty("who", event.who);
};

constexpr auto cost_mark_shape = [](auto& json, auto& mark) {
  json("at", mark.at);
  json("costUsd", mark.usd);
};

constexpr auto prompt_outcome_shape = [](auto& json, auto& outcome) {
  json("prompt", outcome.prompt);
  json("passing", outcome.passing);
  json("blockers", outcome.blockers);
  json("faults", outcome.faults);
  json("passes", outcome.passes);
};

constexpr auto repair_shape = [](auto& json, auto& round) {
  json("run", round.repair);
  json("outcomes", round.outcomes, prompt_outcome_shape);
};

constexpr auto loop_shape = [](auto& json, auto& loop) {
  json("state", loop.state);
  json.null_if_empty("message", loop.message);
  json("gate", loop.plan.gate);
  json("outcomes", loop.outcomes, prompt_outcome_shape);
  json("repairs", loop.rounds, repair_shape);
  json("unmatched", loop.unmatched);
};

constexpr auto refused_host_shape = [](auto& json, auto& refused) {
  json("host", refused.host);
  json("cause", refused.cause);
};

constexpr auto setup_shape = [](auto& json, auto& setup) {
  json("state", setup.state);
  json("rerun", setup.rerun);
  json("command", setup.command);
  json.null_if_empty("message", setup.message);
  json.null_if_empty("log", setup.log);
  json("dropped", setup.dropped);
  json("hosts", setup.hosts);
  json("hostRefusals", setup.refused_hosts, refused_host_shape);
};

constexpr auto checks_shape = [](auto& json, auto& checks) {
  json("base", checks.base);
  json("testsOnly", checks.tests_only);
  json("result", checks.result);
};

constexpr auto proof_shape = [](auto& json, auto& checks) {
  json("command", checks.command);
  json("hasTests", checks.change.has_tests);
  json("hasOtherFiles", checks.change.has_other_files);
  json("deletedTests", checks.change.deleted_tests);
  json("checkFiles", checks.change.check_files);
  json("repairs", checks.repairs);
};

constexpr auto refusal_shape = [](auto& json, auto& refusal) {
  json("file", refusal.file);
  json("reason", refusal.reason);
  json("message", refusal.message);
};

// A run and an attempt tell their outcome in the same members.
template <class Codec>
void outcome_members(Codec& json, auto& record) {
  json("state", record.state);
  json.part("reason", record.verdict, &Verdict::reason);
  json.part("message", record.verdict, &Verdict::message);
  json.part("exitCode", record.verdict, &Verdict::exit_code);
  json.part("signal", record.verdict, &Verdict::signal);
  if constexpr (Codec::reads) {
    if (record.verdict) {
      record.verdict->state = record.state;
    }
  }
}

auto attempt_shape(const RunId& run, const fs::path& state) {
  return [&](auto& json, auto& attempt) {
    json("number", attempt.number);
    outcome_members(json, attempt);
    json("node", attempt.node);
    json.derived("dir", AttemptFolder(state, {run, attempt.number}).root());
    json.part("pid", attempt.pids, &Pids::worker);
    json.part("keeperPid", attempt.pids, &Pids::keeper);
    json("startedAt", attempt.started_at);
    json("endedAt", attempt.ended_at);
    json("usage", attempt.usage, usage_shape);
  };
}

// Which of these members a record has depends on the run, so writing and reading differ.
void place_members(shapes::Writer& json, const RunRecord& run) {
  if (run.hosted) {
    json("repository", run.hosted->repository);
  }
  if (run.about) {
    json(run.about->kind == SubjectKind::issue ? "issue" : "pullRequest", run.about->number);
  }
}

void place_members(const shapes::Reader& json, RunRecord& run) {
  json.part("repository", run.hosted, &RepositoryName::repository);
  if (run.hosted) {
    json("kind", run.hosted->forge);
  }
  json.part("pullRequest", run.about, &SubjectNumber::number);
  if (run.about) {
    run.about->kind = SubjectKind::pull_request;
  }
  json.part("issue", run.about, &SubjectNumber::number);
}

constexpr auto network_shape = [](auto& json, auto& network) {
  json("public", network.any_public);
  json("hosts", network.hosts);
  json("privateHosts", network.private_hosts);
};

std::vector<std::string> hosts_in(const std::vector<RefusedHost>& refusals) {
  std::set<std::string> hosts;
  for (const auto& refused : refusals) {
    hosts.insert(refused.host);
  }
  return {hosts.begin(), hosts.end()};
}

// The record tells these for the whole run, and a reader gives them to the last attempt.
template <class Codec>
void attempt_members(Codec& json, auto& run, const fs::path& state) {
  const auto shape = attempt_shape(run.id, state);
  if constexpr (Codec::reads) {
    json("attempts", run.attempts, shape);
    if (!run.attempts.empty()) {
      json("waiting", run.attempts.back().waiting);
      json("hostRefusals", run.attempts.back().refused_hosts, refused_host_shape);
    }
  } else {
    json.null_if_empty("waiting", run.attempts.empty() ? "" : run.attempts.back().waiting);
    json("usage", total_usage(run), usage_shape);
    json("attempts", run.attempts, shape);
    json("refusedHosts", hosts_in(refused_hosts(run)));
    json("hostRefusals", refused_hosts(run), refused_host_shape);
  }
  json("network", run.network, network_shape);
}

// The results stand by themselves, and what they are about is beside them.
template <class Codec>
void check_members(Codec& json, auto& run) {
  json("checks", run.checks, checks_shape);
  if constexpr (Codec::reads) {
    if (run.checks) {
      json("checked", *run.checks, proof_shape);
    }
  } else {
    json("checked", run.checks, proof_shape);
  }
}

void family_members(auto& json, auto& run) {
  json("source", run.origin.source);
  json("role", run.lineage.role);
  json("root", run.lineage.root);
  json("parent", run.lineage.parent);
  json("depth", run.lineage.depth);
  json("prompt", run.lineage.prompt);
  json("children", run.children);
  json("refusals", run.refusals, refusal_shape);
  json("loop", run.loop, loop_shape);
  json("familyUsage", run.family_usage, usage_shape);
  json("continues", run.continues);
  json("continuedBy", run.continued_by);
  json("awaitsAnswer", run.awaits_answer);
}

auto run_shape(const fs::path& state) {
  return [&](auto& json, auto& run) {
    const bool started = !run.attempts.empty();
    json("id", run.id);
    json("key", run.key);
    json("title", run.title);
    json("trigger", run.origin.trigger);
    json.derived("kind", run.hosted ? run.hosted->forge.text : "local");
    json("driver", run.driver);
    json("model", run.model);
    json("flow", run.flow);
    json("command", run.command);
    json("folder", run.folder);
    place_members(json, run);
    outcome_members(json, run);
    json.derived("node", started ? std::optional(run.attempts.back().node) : std::nullopt);
    json("scheduledFor", run.origin.scheduled_for);
    json("createdAt", run.created_at);
    json.derived("startedAt",
                 started ? std::optional(run.attempts.front().started_at) : std::nullopt);
    json("retryAt", run.retry_at);
    json("heldUntil", run.held_until);
    json("endedAt", run.ended_at);
    attempt_members(json, run, state);
    json("changes", run.changes, changes_shape);
    json("setup", run.setup, setup_shape);
    check_members(json, run);
    family_members(json, run);
  };
}

auto history_shape(auto& report, const fs::path& state) {
  return [&](auto& json, auto& history) {
    run_shape(state)(json, history.run);
    const auto& checks = history.run.checks;
    json("task", history.task);
    json("subjectUrl", history.subject_url);
    json("report", report);
    json.derived("proof", checks ? std::optional(what_checks_show(*checks)) : std::nullopt);
    json("actions", history.actions);
    json("spending", history.spending, cost_mark_shape);
    json("members", history.members, run_shape(state));
    json("behind", history.behind);
    json("timeline", history.timeline, event_shape);
  };
}

// Returns the state folder that the attempts' `dir` lies in, or an empty path without an attempt.
fs::path state_folder_in(const View& record) {
  const auto& attempts = lenient::member(record, "attempts");
  const fs::path dir =
      attempts.empty() ? "" : lenient::text_of(lenient::member(attempts.back(), "dir"));
  return dir.parent_path().parent_path();
}

}  // namespace

View usage_view(const Usage& usage) { return shapes::write(usage, usage_shape); }

Usage read_usage(const View& view) { return shapes::read<Usage>(view, usage_shape); }

View changes_view(const Changes& changes) { return shapes::write(changes, changes_shape); }

View run_view(const RunRecord& run, const fs::path& state) {
  return shapes::write(run, run_shape(state));
}

View runs_view(const std::vector<RunRecord>& runs, const fs::path& state) {
  return shapes::write(runs, run_shape(state));
}

View history_view(const RunHistory& history, const fs::path& state,
                  const std::optional<std::string>& report) {
  return shapes::write(history, history_shape(report, state));
}

RunRecord read_run(const View& view) { return shapes::read<RunRecord>(view, run_shape({})); }

std::vector<RunRecord> read_runs(const View& view) {
  return shapes::read<std::vector<RunRecord>>(view, run_shape({}));
}

RunDetails read_run_details(const View& view) {
  RunDetails details;
  details.state = state_folder_in(view);
  shapes::read_into(view, details, history_shape(details.report, details.state));
  return details;
}

std::optional<std::string> read_report(const RunRecord& run, const fs::path& state) {
  // Secrets in a report are masked only when the attempt ends.
  if (run.attempts.empty() || run.state == RunState::running) {
    return std::nullopt;
  }
  const AttemptFolder folder(state, {run.id, run.attempts.back().number});
  return read_regular_file(folder.report(), max_report_bytes);
}

View started_view(const StartedRuns& started, const std::filesystem::path& state) {
  View view{{"skipped", shapes::write(started.skipped, skipped_shape)}, {"runs", View::array()}};
  for (const auto& [run, replayed] : started.runs) {
    view["runs"].emplace_back(run_view(run, state))["replayed"] = replayed;
  }
  return view;
}

std::vector<SkippedRepository> read_skipped(const View& started) {
  return shapes::read<std::vector<SkippedRepository>>(lenient::member(started, "skipped"),
                                                      skipped_shape);
}

}  // namespace troupe
