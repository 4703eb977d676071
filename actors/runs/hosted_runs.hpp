#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "messages/rule_requests.hpp"

// How one request for work becomes a run on each of the hosted repositories that it names.
namespace troupe {

// Names a rule's work on a repository. A family holds this in place of a folder, so it has no
// slash.
std::string rule_key(const std::string& rule, const ForgeName& forge,
                     const std::string& repository);

// Tells whether a hosted run is one of a series that shares a branch, a memory and a pause. Those
// of a cron rule are, and so are those for failed CI on the default branch.
bool has_rule_life(const Origin& origin, const RunSpec& spec);

struct HostedRequest {
  RunSpec spec;
  HostedRepository each;
  Origin origin;
  std::optional<std::string> key;  // Each run's key is this and its repository's name.
};

NewRun hosted_run(const HostedRequest& wanted, const RepositoryRef& repository,
                  const Config& config);

struct RuleTick {
  StartRuleRuns start;
  std::vector<SkippedRepository> postponed;  // The forge could not be asked about these just now.
  std::optional<Duration> retry_after;
};

// A glob or a repository about which the forge refuses to answer gets a refused run, so that the
// operator hears of it as of any other failure.
RuleTick plan_tick(const HostedRequest& wanted, RepositorySurvey survey, const Config& config);

}  // namespace troupe
