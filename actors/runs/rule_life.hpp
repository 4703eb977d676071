#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/rule_requests.hpp"

// The life of a cron rule on one hosted repository: when a tick starts a run there, when the rule
// pauses there, and when its pull requests are looked at.
namespace troupe::runs {

// This many failed runs in a row pause a rule, and so do this many closed pull requests.
constexpr int setbacks_before_pause = 3;

// A run can read about this many of the runs before it.
constexpr int previous_runs_kept = 5;

// Returns why the repository gets no run, if it gets none. A refusal is told despite an open pull
// request, since it may be the reason why that still counts as open.
std::optional<SkippedRepository> why_skip(const std::string& rule, const RepositoryRun& wanted,
                                          const RuleStanding& standing);

// Returns the branch of the open pull request, if the rule's next run is to add to it.
std::optional<std::string> branch_to_build_on(const HostedRepository& hosted,
                                              const std::optional<OwnPull>& open_pull);

// Returns what later runs may read of an ended run. A skipped run would only crowd out others.
std::optional<PreviousRun> as_previous_run(const RunRecord& run, const std::string& report);

// An outage, a cancellation and a skipped run say nothing about the rule, so they do not count.
// Work that reached no pull request is a failure, since each tick would pay for it again.
// `failed_calls` says why a run's last model call failed, which a plain worker's verdict does not.
Score score_of(const RunHistory& family, const std::map<RunId, Reason>& failed_calls,
               bool is_undelivered);

int failures_after(int failures, Score score);

// Returns why the rule must pause now, if it must.
std::optional<std::string> why_pause(const RuleStanding& standing);

// Returns when to ask the forge about the pull request again, or nothing if its fate is final.
std::optional<Instant> next_check(const OwnPull& pull, Instant now);

// Returns whether the pull request's fate has changed.
bool apply_news(OwnPull& pull, const PullNews& news, Instant now);

// Tells whether a run has opened a pull request at this address, and not added to the known one.
// An address comes up again if its repository is deleted and made anew.
bool is_new_pull(const std::optional<OwnPull>& known, const RunId& run);

}  // namespace troupe::runs
