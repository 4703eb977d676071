#include "actors/runs/continuations.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

namespace troupe::runs {
namespace {

Reason reason_in(const AttemptRecord& attempt) {
  return attempt.verdict.value_or(Verdict{}).reason;
}

// An agent that has called no model has added nothing to what it was given.
bool has_worked(const AttemptRecord& attempt, WorkerKind kind) {
  const bool has_run = attempt.pids && attempt.state != RunState::refused &&
                       attempt.state != RunState::skipped &&
                       reason_in(attempt) != Reason::when_failed;
  return reason_in(attempt) != Reason::conversation_unusable &&
         (attempt.usage.turns > 0 || attempt.state == RunState::completed ||
          (has_run && kind != WorkerKind::agent));
}

EarlierWork work_of(const RunId& run, const RunId& root, const AttemptRecord& attempt) {
  const AttemptId id{run, attempt.number};
  return {.attempt = id,
          .root = root,
          .node = attempt.node,
          .end = attempt.verdict.value_or(Verdict{}),
          .pending = {{id, ""}},
          .files = id};
}

std::optional<EarlierWork> last_work_of(const RunRecord& run, WorkerKind kind) {
  for (const auto& attempt : std::views::reverse(run.attempts)) {
    if (has_worked(attempt, kind)) {
      return work_of(run.id, run.lineage.root, attempt);
    }
  }
  return std::nullopt;
}

// A fork's patch counts as published, but no branch holds it.
bool has_arrived(const Changes& changes) {
  return changes.state == ChangeState::applied ||
         (changes.state == ChangeState::published && changes.branch);
}

AttemptId last_attempt_of(const RunRecord& run) {
  return {run.id, static_cast<int>(run.attempts.size())};
}

// A child that did not complete is asked for again, unless its own work is gone on with.
std::vector<PendingFiles> pending_in(const RunHistory& family, const RunId& resumed) {
  if (has_arrived(family.run.changes) && !family.run.changes.draft) {
    return {};  // Publishing by hand has carried the actions out.
  }
  auto all = family.members;
  all.insert(all.begin(), family.run);
  std::vector<PendingFiles> pending;
  for (const auto& run : all) {
    const auto parent = std::ranges::find(all, run.lineage.parent, &RunRecord::id);
    if (!may_chain(run.lineage.role)) {
      continue;
    }
    if (run.state == RunState::completed) {
      pending.push_back({last_attempt_of(run), "action-"});
    } else if (run.id != resumed && parent != all.end() && run.key) {
      pending.push_back({last_attempt_of(*parent), run.key->substr(run.key->find('/') + 1)});
    }
  }
  return pending;
}

// The files are those of the family's last run. The conversation is the root's, unless that last
// run is a child which was stopped in the middle of its own.
std::optional<EarlierWork> last_work_of(const RunHistory& family, WorkerKind kind) {
  const auto& root = family.run;
  auto work = last_work_of(root, kind);
  if (!work) {
    return work;
  }
  if (root.state == RunState::completed && work->end.reason != Reason::question) {
    work->pending.clear();
  }
  for (const auto& member : std::views::reverse(family.members)) {
    auto last = keeps_changes(member.lineage.role) ? last_work_of(member, kind) : std::nullopt;
    if (last) {
      work->files = last->files;
      const bool is_resumed = member.lineage.role == Role::child &&
                              member.state != RunState::completed &&
                              (!has_arrived(root.changes) || root.layer == last->files);
      if (is_resumed) {
        work = std::move(last);
      }
      break;
    }
  }
  if (root.loop && holds_changes_back(root.loop->state)) {
    work->held_back = root.loop;
    std::ranges::copy(pending_in(family, work->attempt.run), std::back_inserter(work->pending));
  }
  if (has_arrived(root.changes)) {
    work->files.reset();
  }
  return work;
}

// A person has interrupted such an attempt, or spoken too late for it.
bool was_steered(const AttemptRecord& attempt) {
  return reason_in(attempt) == Reason::steered || attempt.state == RunState::completed;
}

}  // namespace

std::optional<EarlierWork> work_to_continue(std::span<const RunHistory> continued,
                                            WorkerKind kind) {
  std::optional<EarlierWork> work;
  for (const auto& family : continued) {
    work = work ? work : last_work_of(family, kind);
    if (const auto& changes = family.run.changes; work && has_arrived(changes)) {
      if (changes.state == ChangeState::published) {
        work->published = {changes.branch.value(), changes.draft};
      }
      break;
    }
  }
  return work;
}

// Any other program is retried from the start, since it would not know what it had done. Files
// that a reboot may have torn are not built on unasked.
void take_over_from_attempts(Assignment& job, std::span<const AttemptRecord> attempts) {
  if (!keeps_changes(job.lineage.role) || job.spec.command) {
    return;
  }
  const int first = job.lineage.role == Role::root ? job.first.number : 1;
  for (const auto& attempt : attempts) {
    if (attempt.number < first || attempt.number >= job.attempt.number) {
      continue;
    }
    const bool goes_on = was_steered(attempt) ||
                         (job.kind == WorkerKind::agent && reason_in(attempt) != Reason::reboot);
    if (goes_on && has_worked(attempt, job.kind)) {
      job.earlier = work_of(job.attempt.run, job.lineage.root, attempt);
      job.starts_afresh = false;
    }
    job.starts_afresh = job.starts_afresh || reason_in(attempt) == Reason::conversation_unusable;
    job.time_used = reason_in(attempt) == Reason::steered
                        ? job.time_used + (attempt.ended_at.value() - attempt.started_at)
                        : Duration{};
  }
}

Result<Done> check_continuable(const RunRecord& run, const NewRun& as_stored) {
  const auto refuse = [&](std::string_view why) {
    return fail(Fault::conflict, fmt::format("run {} cannot be continued: {}", run.id.text, why));
  };
  const auto& spec = as_stored.spec;
  if (spec.command) {
    return refuse("it is a command, which only its rule or `troupe run` starts");
  }
  if (spec.about && spec.about->for_stranger) {
    return refuse("it was started by someone without write access");
  }
  if (!takes_messages(spec) || as_stored.kind == WorkerKind::manual) {
    return refuse("no agent has worked on it");
  }
  if (run.state == RunState::skipped) {
    return refuse("its `when` found nothing to do");
  }
  // A workspace makes the continuation wait until the changes have been dealt with.
  const bool is_settling = run.changes.state == ChangeState::pending && as_stored.workspace.empty();
  if (!has_ended(run.state) || is_settling) {
    return refuse(
        fmt::format("it is still at work; see `troupe say` and `troupe wait {}`", run.id.text));
  }
  return Done{};
}

SpendingLimits limits_for(const RunSpec& earlier, const SpendingLimits& wanted) {
  const auto first = earlier.first_limits.value_or(spending_limits(earlier));
  return {wanted.turns ? wanted.turns : first.turns, wanted.tokens ? wanted.tokens : first.tokens,
          wanted.usd ? wanted.usd : first.usd};
}

bool raises_limits(const RunSpec& earlier, const SpendingLimits& wanted) {
  const auto allowed = limits_for(earlier, {});
  const auto exceeds = [](const auto& asked, const auto& limit) { return limit && asked > limit; };
  return exceeds(wanted.turns, allowed.turns) || exceeds(wanted.tokens, allowed.tokens) ||
         exceeds(wanted.usd, allowed.usd);
}

NewRun continuation_of(NewRun earlier, const RunRecord& record,
                       const std::optional<EarlierWork>& work, const SpendingLimits& limits) {
  auto run = std::move(earlier);
  run.continues = std::exchange(run.id, RunId::generate());
  run.lineage.root = run.id;
  auto& spec = run.spec;
  spec.first_limits = limits_for(spec, {});
  spec.max_turns = limits.turns;
  spec.max_tokens = limits.tokens;
  spec.max_cost_usd = limits.usd;
  run.charge = {run.kind == WorkerKind::agent && run.origin.source != Source::manual ? 1 : 0,
                spec.model || run.charge.usd > 0 ? limits.usd.value_or(0) : 0};
  const auto further = std::ranges::count_if(record.attempts, [&](const auto& attempt) {
    return &attempt != &record.attempts.back() &&
           (was_steered(attempt) || reason_in(attempt) == Reason::conversation_unusable);
  });
  run.max_attempts = std::max(run.max_attempts - static_cast<int>(further), 1);
  if (work) {
    spec.when.reset();
  }
  // Changes that have passed their reviews and arrived are not reviewed again.
  if (record.state == RunState::completed && has_arrived(record.changes) &&
      !(work && work->held_back)) {
    std::erase_if(run.declared,
                  [](const Declaration& declared) { return declared.by.has_value(); });
  }
  if (spec.about) {
    spec.about->labels = {};
  }
  return run;
}

Result<RunId> holder_of_changes(const RunRecord& run, std::span<const RunRecord> continuations) {
  const auto* holder = &run;
  for (const auto& later : continuations) {
    const auto state = holder->changes.state;
    if (state != ChangeState::kept && state != ChangeState::continued) {
      break;
    }
    if (later.changes.state == ChangeState::pending) {
      return fail(Fault::conflict, fmt::format("run {0} has been continued, and run {1} is at work "
                                               "on its changes; see `troupe wait {1}`",
                                               run.id.text, later.id.text));
    }
    if (state == ChangeState::continued && later.layer && later.state != RunState::refused) {
      holder = &later;
    }
  }
  return holder->id;
}

// A later run that changed nothing, such as a review of the draft, does not hide the unfinished
// one.
std::optional<ContinuableRun> continuable_among(std::span<const RunRecord> latest) {
  const auto as_found = [](const RunRecord& run) {
    return ContinuableRun{run.id, run.origin.trigger, run.awaits_answer};
  };
  if (const auto asking = std::ranges::find_if(latest, &RunRecord::awaits_answer);
      asking != latest.end()) {
    return as_found(*asking);
  }
  for (const auto& run : latest) {
    if (run.continues && !has_ended(run.state)) {
      return ContinuableRun{.id = *run.continues, .is_continued = true};
    }
    if (!run.continued_by && has_ended(run.state) &&
        (is_left_unfinished(run) || run.changes.state != ChangeState::none)) {
      return as_found(run);
    }
  }
  return latest.empty() || !has_ended(latest.front().state)
             ? std::nullopt
             : std::optional(as_found(latest.front()));
}

}  // namespace troupe::runs
