#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/rule_history.hpp"

// The pull requests that Troupe opened, by their addresses.
namespace troupe {

// `rule_key` names the rule and the repository, for a cron rule's pull request.
void save_new_pull(Transaction& tx, const OwnPull& pull,
                   const std::optional<std::string>& rule_key);
void save_pull(Transaction& tx, const OwnPull& pull);

std::optional<OwnPull> load_pull(Transaction& tx, const std::string& url);

// Returns the pull request whose check is due first, which may be in the future.
std::optional<OwnPull> first_pull_to_check(Transaction& tx, const ForgeName& forge);

std::vector<OwnPull> open_pulls_in(Transaction& tx, const ForgeName& forge,
                                   const std::string& repository);

std::optional<OwnPull> oldest_open_pull(Transaction& tx, const std::string& rule_key);

// Returns the fates of the latest pull requests that were opened after that time, newest first.
std::vector<PullFate> load_fates(Transaction& tx, const std::string& rule_key, Instant after,
                                 int limit);

}  // namespace troupe
