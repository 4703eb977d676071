// What a person is shown of a run, and the inbox.

#include <algorithm>

#include "actors/runs/cost_series.hpp"
#include "actors/runs/next_steps.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/continuations.hpp"
#include "drivers/store/families.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/run_lists.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/spending.hpp"
#include "drivers/store/subjects.hpp"

namespace troupe {
namespace {

constexpr int max_shortfalls = 100;
constexpr Duration failures_are_listed_for = std::chrono::days(7);

std::vector<RunAction> actions_on(Transaction& tx, const RunRecord& run) {
  auto family = load_family(tx, run.id);
  const auto stored = load_as_new_run(tx, run.id);
  return family && stored
             ? runs::possible_actions({std::move(*family), tx.now, tx.node}, run, *stored)
             : std::vector<RunAction>();
}

std::vector<CostMark> spending_of(Transaction& tx, const RunHistory& history) {
  std::vector<runs::MarkedAttempt> attempts;
  const auto add = [&](const RunRecord& run) {
    for (const auto& attempt : run.attempts) {
      attempts.push_back({attempt, load_cost_marks(tx, {run.id, attempt.number})});
    }
  };
  add(history.run);
  std::ranges::for_each(history.members, add);
  return runs::cost_series(attempts);
}

void add_runs_to(Inbox& inbox, Transaction& tx, const std::vector<RunId>& ids, std::size_t limit) {
  for (const auto& id : ids) {
    auto item = runs::inbox_item_for(load_run(tx, id));
    const auto is_listed = [&](const InboxItem& other) { return other.run && other.run->id == id; };
    if (!item || !item->run || std::ranges::any_of(inbox.items, is_listed)) {
      continue;
    }
    if (limit-- == 0) {
      inbox.has_more = true;
      return;
    }
    item->actions = actions_on(tx, *item->run);
    inbox.items.push_back(std::move(*item));
  }
}

void add_pauses_to(Inbox& inbox, Transaction& tx, const ListInbox& request) {
  const auto pauses = perform(tx, ListRulePauses{});
  for (const auto& pause : pauses.value()) {
    if (std::ranges::count(request.rules, pause.rule) > 0 && is_within(pause, request.scope)) {
      inbox.items.push_back({.kind = InboxKind::paused_rule,
                             .since = pause.since,
                             .message = pause.cause,
                             .trigger = pause.rule,
                             .repository = pause.repository});
    }
  }
}

}  // namespace

Result<RunHistory> perform(Transaction& tx, const ShowRun& request) {
  return perform(tx, FindRun{request.run}).map([&](RunHistory history) {
    history.task = load_spec(tx, history.run.id).value_or(RunSpec{}).task;
    history.subject_url = load_subject_url(tx, history.run.lineage.root);
    history.actions = actions_on(tx, history.run);
    history.spending = spending_of(tx, history);
    return history;
  });
}

Result<Inbox> perform(Transaction& tx, const ListInbox& request) {
  Inbox inbox;
  const auto waiting = runs_that_wait_for_people(tx, request.scope);
  add_runs_to(inbox, tx, waiting, waiting.size());
  // Some of the candidates need nobody, so more are read than are listed.
  add_runs_to(inbox, tx,
              roots_that_fell_short(tx, request.scope, tx.now - failures_are_listed_for,
                                    5 * max_shortfalls),
              max_shortfalls);
  add_pauses_to(inbox, tx, request);
  if (request.with_execs) {
    const auto execs = perform(tx, ListExecs{.state = ExecState::waiting});
    for (const auto& exec : execs.value()) {
      inbox.items.push_back({.kind = InboxKind::exec, .since = exec.created_at, .exec = exec});
    }
  }
  std::ranges::stable_sort(inbox.items, {}, &InboxItem::kind);
  return inbox;
}

}  // namespace troupe
