// What a user can do to a run: submit, cancel and retry it, and apply or undo its changes.

#include "drivers/store/runs.hpp"

#include "actors/runs/changes.hpp"
#include "actors/runs/commands.hpp"
#include "actors/runs/continuations.hpp"
#include "actors/runs/next_steps.hpp"
#include "actors/runs/queue.hpp"
#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/continuations.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/spending.hpp"

namespace troupe {
namespace {

using RunCommand = std::function<Result<Done>(runs::FamilyUpdate&, const RunRecord&)>;

// Returns the run as the command has left it.
Result<RunRecord> carry_out(Transaction& tx, const RunPrefix& prefix, const RunCommand& command) {
  return find_run(tx, prefix).and_then([&](const RunRecord& run) {
    Result<Done> outcome;
    update_family(tx, run.id, [&](auto& update) { outcome = command(update, run); });
    return outcome.map([&](Done) { return load_run(tx, run.id); });
  });
}

}  // namespace

Result<std::vector<Submitted>> perform(Transaction& tx, const SubmitRuns& request) {
  std::vector<Submitted> answers;
  answers.reserve(request.runs.size());
  for (const auto& run : request.runs) {
    const auto duplicate = find_duplicate(tx, run);
    if (!duplicate) {
      insert_run(tx, run);
    }
    const auto id = duplicate.value_or(run.id);
    answers.push_back({.run = load_run(tx, id), .replayed = id != run.id});
  }
  return answers;
}

Result<RunRecord> perform(Transaction& tx, const DispatchRun& request) {
  if (const auto duplicate = find_duplicate(tx, request.run)) {
    return load_run(tx, *duplicate);
  }
  const Instant hour_ago = tx.now - std::chrono::hours(1);
  return runs::check_dispatch_limit(count_dispatches_after(tx, hour_ago), request.per_hour)
      .map([&](Done) {
        save_dispatch(tx, hour_ago);
        insert_run(tx, request.run);
        return load_run(tx, request.run.id);
      });
}

Result<RunRecord> perform(Transaction& tx, const CancelRun& request) {
  return carry_out(tx, request.run, [&](auto& update, const RunRecord& run) {
    return runs::cancel(update, run.id, request.on_demand && !run.about);
  });
}

Result<RunRecord> perform(Transaction& tx, const RetryRun& request) {
  return carry_out(tx, request.run, [&](auto& update, const RunRecord& run) {
    return runs::retry_by_hand(update, run.id, run.changes.state, request.on_demand).map([&](Done) {
      // A retry by hand is wanted, whatever has become of the issue and its labels.
      if (auto spec = load_spec(tx, run.id); spec && spec->about) {
        spec->about->was_closed = true;
        spec->about->labels = {};
        save_spec(tx, run.id, *spec);
      }
      return Done{};
    });
  });
}

Result<RunRecord> perform(Transaction& tx, const MoveChanges& request) {
  return find_run(tx, request.run)
      .and_then([&](const RunRecord& named) {
        return runs::holder_of_changes(named, load_continuations(tx, named.lineage.root));
      })
      .and_then([&](const RunId& holder) {
        return carry_out(tx, {holder.text}, [&](auto& update, const RunRecord& run) {
          return runs::move_changes(update, run, request);
        });
      })
      .map([&](RunRecord run) {
        // Changes that a person has taken back are kept, but wait for nobody.
        if (request.intent == ChangeIntent::undo) {
          save_dismissal(tx, changes_owner(run));
        }
        return run;
      });
}

Result<RunRecord> perform(Transaction& tx, const DismissRun& request) {
  return find_run(tx, request.run).and_then([&](const RunRecord& run) -> Result<RunRecord> {
    if (run.is_dismissed) {
      return run;
    }
    return runs::check_dismissible(run).map([&](Done) {
      save_dismissal(tx, run.id);
      tx.journal({.kind = EventKind::dismissed, .run = run.id});
      return load_run(tx, run.id);
    });
  });
}

}  // namespace troupe
