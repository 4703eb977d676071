#include "app/node/visible_changes.hpp"

#include "app/api/view.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

struct VisibleChange {
  std::set<std::string> runs;
  std::set<std::string> output;
  bool deliveries = false;
  bool rules = false;
  bool node = false;

  friend bool operator==(const VisibleChange&, const VisibleChange&) = default;
};

void note_entry(VisibleChange& change, const JournalEntry& entry) {
  using enum EventKind;
  if (entry.run && entry.root) {
    change.runs.insert({entry.run->text, entry.root->text});
  }
  if (entry.kind == delivery_decided) {
    change.deliveries = true;
  } else if (entry.kind == pull_request_changed) {
    change.rules = true;
  } else if (!entry.run) {
    change.node = true;
  }
}

}  // namespace

std::optional<std::string> visible_change(const RecentChanges& changes,
                                          const AttemptProgress& progress, const Scope& scope) {
  VisibleChange change;
  for (const auto& entry : changes.entries) {
    // The journal does not say where a rule has paused, and the event does not either.
    const bool is_pause =
        entry.kind == EventKind::rule_paused || entry.kind == EventKind::rule_resumed;
    change.rules = change.rules || is_pause;
    if (covers(scope, entry.place)) {
      note_entry(change, entry);
    }
  }
  for (const auto& attempt : progress.spent) {
    if (covers(scope, attempt.place)) {
      change.runs.insert({attempt.id.run.text, attempt.root.text});
    }
  }
  for (const auto& attempt : progress.printed) {
    if (covers(scope, attempt.place)) {
      change.output.insert(attempt.id.run.text);
    }
  }
  if (changes.is_complete && change == VisibleChange{}) {
    return std::nullopt;
  }
  return to_text(View{{"runs", change.runs},
                      {"output", change.output},
                      {"deliveries", change.deliveries},
                      {"rules", change.rules},
                      {"node", change.node},
                      {"everything", !changes.is_complete}});
}

}  // namespace troupe
