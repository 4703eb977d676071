#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/rule_history.hpp"
#include "messages/store_requests.hpp"

// What the store is asked about pull requests, and about cron rules on hosted repositories.
namespace troupe {

// What the forge said of a pull request.
struct PullNews {
  std::string url;
  PullFate fate = PullFate::open;
  std::optional<std::vector<Comment>> remarks;  // Without them, the stored ones stay.
  std::optional<ForgeEvent> conflict;
};

struct DuePull {
  std::optional<OwnPull> pull;
  std::optional<Instant> next_due;  // This is set if none is due now.
};

// Takes the pull request whose check is longest overdue, and schedules its next check. So no two
// nodes check it at once, and a check that fails is repeated.
struct TakeDuePull {
  using Reply = DuePull;
  ForgeName forge;
};

struct NotePull {
  using Reply = Done;
  PullNews news;
};

// Lists a rule's pull requests whose fate is not yet final, since those decide its next tick.
struct ListRulePulls {
  using Reply = std::vector<OwnPull>;
  ForgeName forge;
  std::string rule;
};

struct RepositorySurvey {
  std::vector<RepositoryRef> found;
  std::vector<PullNews> news;
  std::map<std::string, ForgeError> failed;  // Each key is a glob or a repository.
};

struct RepositoryRun {
  NewRun run;
  std::optional<Refusal> refusal;  // The run is stored as refused, which tells the operator.
};

enum class SkipReason : std::uint8_t { paused, run_open, pull_request_open, forge_unavailable };

constexpr auto names(SkipReason /*tag*/) {
  using enum SkipReason;
  return name_table<SkipReason>({{paused, "paused"},
                                 {run_open, "run-open"},
                                 {pull_request_open, "pull-request-open"},
                                 {forge_unavailable, "forge-unavailable"}});
}

// A repository that gets no run.
struct SkippedRepository {
  std::string repository;
  SkipReason reason = SkipReason::paused;
  std::string message;
};

struct StartedRuns {
  std::vector<Submitted> runs;
  std::vector<SkippedRepository> skipped;
};

// Stores the news, and then a rule's run on each repository that is ready for one.
struct StartRuleRuns {
  using Reply = StartedRuns;
  std::string rule;
  std::vector<PullNews> news;
  std::vector<RepositoryRun> runs;
  std::optional<Instant> tick;             // The rule's cursor moves here.
  std::optional<Instant> node_started_at;  // This means the same as in FireTick.
  std::string who;
};

struct RulePause {
  std::string rule;
  std::string repository;
  std::string cause;
  Instant since;
};

// A pause does not name its forge, so the caller must know that the rule is for the scope's.
inline bool is_within(const RulePause& pause, const Scope& scope) {
  return !scope || scope->folded_names.contains(folded_name(pause.repository));
}

struct ListRulePauses {
  using Reply = std::vector<RulePause>;
};

// Lifts the rule's pauses. The failures and closed pull requests that led to them no longer count.
struct ResumeRule {
  using Reply = std::vector<RulePause>;  // These are the pauses that were lifted.
  std::string rule;
  Scope scope;
  std::string who;
};

}  // namespace troupe
