#pragma once

#include <optional>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/cluster.hpp"
#include "messages/deliveries.hpp"
#include "messages/exec.hpp"
#include "messages/monitoring.hpp"
#include "messages/rule_requests.hpp"
#include "messages/store_requests.hpp"

// The requests that only read, which a read-only store can answer too. The requests that write or
// decide are in actors/store/transactions.hpp.
namespace troupe {

// history.cpp
Result<RunHistory> perform(Transaction& tx, const FindRun& request);
Result<RunSpec> perform(Transaction& tx, const FindSpec& request);
Result<RunCounts> perform(Transaction& tx, const CountRuns& request);

// open_work.cpp
Result<bool> perform(Transaction& tx, const HasOnDemandWork& request);
Result<RunningAttempts> perform(Transaction& tx, const ListRunning& request);
Result<std::optional<RunId>> perform(Transaction& tx, const NextFollowUp& request);
Result<std::vector<Unsettled>> perform(Transaction& tx, const ListUnsettled& request);

// assignments.cpp
Result<ParentRun> perform(Transaction& tx, const LoadParent& request);

// run_lists.cpp
Result<std::vector<RunRecord>> perform(Transaction& tx, const ListRuns& request);
Result<std::optional<RepositoryName>> perform(Transaction& tx, const FindRunInScope& request);

// credentials.cpp
Result<std::optional<Credential>> perform(Transaction& tx, const FindCredential& request);
Result<std::vector<Credential>> perform(Transaction& tx, const ListTokens& request);

// runs.cpp
Result<std::vector<RepositoryName>> perform(Transaction& tx, const ListRepositories& request);

// deliveries.cpp
Result<std::vector<Delivery>> perform(Transaction& tx, const ListDeliveries& request);
Result<Delivery> perform(Transaction& tx, const FindDelivery& request);

// execs.cpp
Result<ExecReceipt> perform(Transaction& tx, const FindExec& request);
Result<std::vector<ExecReceipt>> perform(Transaction& tx, const ListExecs& request);

// monitoring.cpp
Result<FindLastRuns::Reply> perform(Transaction& tx, const FindLastRuns& request);
Result<Measurements> perform(Transaction& tx, const ReadMeasurements& request);

// notifications.cpp
Result<std::optional<Notification>> perform(Transaction& tx, const NextNotification& request);

// nodes.cpp
Result<std::vector<Member>> perform(Transaction& tx, const ListNodes& request);
Result<std::vector<std::string>> perform(Transaction& tx, const ListRevoked& request);

// pull_requests.cpp
Result<std::vector<OwnPull>> perform(Transaction& tx, const ListRulePulls& request);

// rule_history.cpp
Result<std::vector<RulePause>> perform(Transaction& tx, const ListRulePauses& request);

}  // namespace troupe
