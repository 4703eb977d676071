#pragma once

#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/rule_requests.hpp"

// What is remembered of each cron rule on each hosted repository. A rule key names such a pair.
namespace troupe {

// Loads all of the standing but its open run, with this many fates.
RuleStanding load_standing(Transaction& tx, const std::string& rule_key, int fates);

void save_failures(Transaction& tx, const std::string& rule_key, const std::string& rule,
                   const std::string& repository, int failures);
void save_pause(Transaction& tx, const std::string& rule_key, const RulePause& pause);

// Lifts the rule's pauses, and starts their counts anew.
void delete_pause(Transaction& tx, const RulePause& pause);

// Saves the run, without its pull request's fate, and forgets all but the latest `kept`.
void save_rule_run(Transaction& tx, const std::string& rule_key, const PreviousRun& run, int kept);

std::vector<PreviousRun> load_previous_runs(Transaction& tx, const std::string& rule_key);

}  // namespace troupe
