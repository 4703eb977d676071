// Cron rules on hosted repositories, and the pull requests that Troupe opened.

#include "actors/store/hosted_rules.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "actors/runs/hosted_runs.hpp"
#include "actors/runs/rule_life.hpp"
#include "actors/runs/ticks.hpp"
#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/deliveries.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/nodes.hpp"
#include "drivers/store/notifications.hpp"
#include "drivers/store/publications.hpp"
#include "drivers/store/pull_requests.hpp"
#include "drivers/store/rule_history.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/schedules.hpp"
#include "drivers/store/threads.hpp"

namespace troupe {
namespace {

RuleStanding standing_of(Transaction& tx, const std::string& key) {
  return load_standing(tx, key, runs::setbacks_before_pause);
}

void pause_if_due(Transaction& tx, const std::string& rule, const RepositoryName& place,
                  const RunId& last_run) {
  const auto key = rule_key(rule, place.forge, place.repository);
  const auto cause = runs::why_pause(standing_of(tx, key));
  if (!cause) {
    return;
  }
  save_pause(tx, key, {rule, place.repository, *cause, tx.now});
  const auto where = fmt::format("on {}, since {}", place.repository, *cause);
  tx.journal({.kind = EventKind::rule_paused, .message = rule + ' ' + where});
  if (tx.notify_on.paused) {
    save_rule_notification(tx, last_run, rule, where);
    tx.signal(EventKind::notify_due, last_run);
  }
}

// Such work may resolve a conflict, so that is announced only at a later check.
bool is_being_worked_on(Transaction& tx, const OwnPull& pull) {
  const Subject subject{pull.repository, SubjectKind::pull_request, pull.number};
  return !load_subject_history(tx, {pull.forge, subject}).open_runs.empty();
}

void note_news(Transaction& tx, const PullNews& news) {
  auto pull = load_pull(tx, news.url);
  if (pull && news.conflict && pull->conflict_commit != news.conflict->head.value().commit &&
      !is_being_worked_on(tx, *pull)) {
    pull->conflict_commit = news.conflict->head.value().commit;
    save_pull(tx, *pull);
    save_found_event(tx, pull->forge, *news.conflict);
  }
  if (!pull || (pull->fate == PullFate::open && news.fate == PullFate::open)) {
    return;
  }
  const bool has_changed = runs::apply_news(*pull, news, tx.now);
  save_pull(tx, *pull);
  if (!has_changed) {
    return;
  }
  const auto& run = pull->opened_by;
  tx.journal({.kind = EventKind::pull_request_changed,
              .run = is_run_stored(tx, run) ? std::optional(run) : std::nullopt,
              .message = fmt::format("{} is {}", pull->url, name_of(pull->fate))});
  if (pull->rule) {
    pause_if_due(tx, *pull->rule, {pull->forge, pull->repository.full_name}, run);
  }
}

}  // namespace

void insert_publication_without_subject(Transaction& tx, const NewRun& root) {
  const auto& hosted = root.spec.hosted.value();
  const auto& rule = root.origin.trigger;
  insert_publication(
      tx, {.root = root.id,
           .forge = hosted.forge,
           .subject_key = has_rule_life(root.origin, root.spec)
                              ? rule_key(*rule, hosted.forge, hosted.repository.full_name)
                              : root.id.text,
           .admitted_at = tx.now});
}

std::optional<SkippedRepository> why_rule_skips(Transaction& tx, const NewRun& run) {
  const auto& rule = run.origin.trigger.value();
  const auto& hosted = run.spec.hosted.value();
  const auto key = rule_key(rule, hosted.forge, hosted.repository.full_name);
  auto open_roots = load_open_roots(tx, rule);
  std::erase_if(open_roots, [&](const OpenRoot& root) { return root.rule_key != key; });
  auto standing = standing_of(tx, key);
  standing.open_run = runs::overlapping_run(open_roots, load_lost_nodes(tx));
  return runs::why_skip(rule, {run}, standing);
}

void check_pulls_now(Transaction& tx, const ForgeName& forge, const RepositoryRef& repository) {
  auto pulls = open_pulls_in(tx, forge, repository.full_name);
  for (auto& pull : pulls) {
    pull.check_at = std::min(pull.check_at.value(), tx.now);
    pull.changed_at = tx.now;  // The forge may need a while to notice, so more checks follow soon.
    save_pull(tx, pull);
  }
  if (!pulls.empty()) {
    tx.signal(EventKind::pull_request_changed, pulls.front().opened_by);
  }
}

void add_rule_history(Transaction& tx, const Assignment& job, ForgeContext& context) {
  const auto& hosted = job.spec.hosted.value();
  const auto key = rule_key(job.origin.trigger.value(), hosted.forge, hosted.repository.full_name);
  context.previous = load_previous_runs(tx, key);
  context.branch = runs::branch_to_build_on(hosted, oldest_open_pull(tx, key));
}

void remember_pull(Transaction& tx, const RunId& root, const Shipment& shipment) {
  const auto& url = shipment.changes.pull_request.value();
  const auto spec = load_spec(tx, root);
  if (!spec || !runs::is_new_pull(load_pull(tx, url), root)) {
    return;
  }
  const auto& hosted = spec->hosted.value();
  const auto origin = load_run(tx, root).origin;
  OwnPull pull{.url = url,
               .forge = hosted.forge,
               .repository = hosted.repository,
               .number = shipment.pull_number.value(),
               .branch = shipment.changes.branch.value(),
               .opened_by = root,
               .rule = has_rule_life(origin, *spec) ? origin.trigger : std::nullopt,
               .changed_at = tx.now};
  pull.check_at = runs::next_check(pull, tx.now);
  // A stacked pull request is not the one that its rule waits for, or builds on.
  save_new_pull(tx, pull,
                pull.rule && !shipment.is_stacked
                    ? std::optional(rule_key(*pull.rule, hosted.forge, hosted.repository.full_name))
                    : std::nullopt);
}

void remember_rule_run(Transaction& tx, const RunId& root, const RuleRunEnd& end) {
  const auto run = load_run(tx, root);
  const auto remembered = runs::as_previous_run(run, end.report);
  if (!remembered) {
    return;
  }
  const auto& rule = run.origin.trigger.value();
  const auto& place = run.hosted.value();
  const auto key = rule_key(rule, place.forge, place.repository);
  save_rule_run(tx, key, *remembered, runs::previous_runs_kept);
  save_failures(tx, key, rule, place.repository,
                runs::failures_after(standing_of(tx, key).failures, end.score));
  pause_if_due(tx, rule, place, root);
}

Result<DuePull> perform(Transaction& tx, const TakeDuePull& request) {
  auto pull = first_pull_to_check(tx, request.forge);
  if (!pull || pull->check_at > tx.now) {
    return DuePull{.next_due = pull ? pull->check_at : std::nullopt};
  }
  pull->check_at = runs::next_check(*pull, tx.now);
  save_pull(tx, *pull);
  return DuePull{std::move(pull)};
}

Result<Done> perform(Transaction& tx, const NotePull& request) {
  note_news(tx, request.news);
  return Done{};
}

Result<StartedRuns> perform(Transaction& tx, const StartRuleRuns& request) {
  const auto& rule = request.rule;
  if (request.node_started_at && has_unadopted_run(tx, rule, *request.node_started_at)) {
    return fail(Fault::unavailable, "a run of " + rule + " is being adopted");
  }
  std::ranges::for_each(request.news, [&](const PullNews& news) { note_news(tx, news); });
  StartedRuns started;
  if (request.tick && !move_cursor(tx, rule, *request.tick)) {
    return started;
  }
  std::map<std::string, std::vector<OpenRoot>> open_roots;
  for (const auto& root : load_open_roots(tx, rule)) {
    open_roots[root.rule_key].push_back(root);
  }
  const auto lost_nodes = load_lost_nodes(tx);
  for (const auto& wanted : request.runs) {
    const auto& [run, refusal] = wanted;
    if (const auto earlier = find_duplicate(tx, run)) {
      started.runs.push_back({load_run(tx, *earlier), *earlier != run.id});
      continue;
    }
    const auto& hosted = run.spec.hosted.value();
    const auto key = rule_key(rule, hosted.forge, hosted.repository.full_name);
    auto standing = standing_of(tx, key);
    standing.open_run = runs::overlapping_run(open_roots[key], lost_nodes);
    if (auto skipped = runs::why_skip(rule, wanted, standing)) {
      tx.journal(
          {.kind = EventKind::tick_skipped,
           .message = fmt::format("{} on {}: {}", rule, skipped->repository, skipped->message)});
      started.skipped.push_back(std::move(*skipped));
      continue;
    }
    insert_run(tx, run);
    if (refusal) {
      end_run(tx, run.id, {RunState::refused, refusal->reason, refusal->message});
    }
    started.runs.push_back({load_run(tx, run.id)});
  }
  return started;
}

Result<std::vector<RulePause>> perform(Transaction& tx, const ResumeRule& request) {
  auto pauses = perform(tx, ListRulePauses{}).value();
  std::erase_if(pauses, [&](const RulePause& pause) {
    return pause.rule != request.rule || !is_within(pause, request.scope);
  });
  for (const auto& pause : pauses) {
    delete_pause(tx, pause);
    tx.journal(
        {.kind = EventKind::rule_resumed, .message = pause.rule + " on " + pause.repository});
  }
  return pauses;
}

}  // namespace troupe
