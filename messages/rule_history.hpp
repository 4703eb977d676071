#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/forge.hpp"
#include "messages/ids.hpp"
#include "messages/outcome.hpp"

// What Troupe remembers of its pull requests, and of a cron rule's work on each hosted repository.
// These records outlive their runs, since a pull request may stay open for longer than `retention`.
namespace troupe {

// A pull request that Troupe opened.
struct OwnPull {
  std::string url;
  ForgeName forge;
  RepositoryRef repository;
  std::int64_t number = 0;
  std::string branch;
  RunId opened_by;
  std::optional<std::string> rule;  // Only a cron rule is named here.
  PullFate fate = PullFate::open;
  // Troupe opened it, learnt of its present fate, or heard that a branch moved, at this time.
  Instant changed_at;
  std::optional<Instant> check_at;
  std::vector<Comment> remarks;
  std::string conflict_commit;  // A conflict has been announced for this head.
};

// One of a rule's earlier runs on a repository, as a later run gets to read it.
struct PreviousRun {
  RunId id;
  Instant ended_at;
  Verdict verdict;
  std::string report;
  std::optional<std::string> pull_request;
  std::optional<PullFate> fate;
  std::vector<Comment> remarks;  // People with write access wrote these on the pull request.
};

// What is stored about a rule on a repository.
struct RuleStanding {
  std::optional<std::string> pause_cause;
  int failures = 0;                  // This many runs have failed since the last success.
  std::vector<PullFate> fates;       // These date from after the last resume, newest first.
  std::optional<RunId> open_run;     // It has not ended, or its changes are not yet published.
  std::optional<OwnPull> open_pull;  // This is the oldest that is open.
};

// How a run counts towards the failures that pause its rule.
enum class Score : std::uint8_t { success, failure, neither };

struct RuleRunEnd {
  Score score = Score::neither;
  std::string report;
};

}  // namespace troupe
