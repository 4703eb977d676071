#pragma once

#include "drivers/store/transaction.hpp"
#include "messages/publication.hpp"
#include "messages/rule_requests.hpp"

// The steps with which other transactions keep the history of pull requests and of cron rules.
namespace troupe {

// Gives a root on a hosted repository its publication, if it has no subject.
void insert_publication_without_subject(Transaction& tx, const NewRun& root);

// Adds what a cron rule's earlier runs on the repository have left.
void add_rule_history(Transaction& tx, const Assignment& job, ForgeContext& context);

// Starts to watch the shipment's pull request, unless it is known.
void remember_pull(Transaction& tx, const RunId& root, const Shipment& shipment);

// Remembers a rule's run once it has been published, and pauses the rule if that is due.
void remember_rule_run(Transaction& tx, const RunId& root, const RuleRunEnd& end);

std::optional<SkippedRepository> why_rule_skips(Transaction& tx, const NewRun& run);

// Makes the checks of Troupe's open pull requests in the repository due.
void check_pulls_now(Transaction& tx, const ForgeName& forge, const RepositoryRef& repository);

}  // namespace troupe
