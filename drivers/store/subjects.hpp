#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/store_views.hpp"

// What is known about the issues and pull requests that runs are about, and about their events.
namespace troupe {

std::optional<RunId> run_fired_by(Transaction& tx, const std::string& event_identity);

// Gives the event to the run, and remembers that it has fired.
void save_fired_event(Transaction& tx, const RunId& run, std::int64_t delivery_seq,
                      const std::string& event_identity, const FiredEvent& fired);

// Returns the subject's roots that have not ended, oldest first.
std::vector<SubjectRun> load_subject_runs(Transaction& tx, const std::string& subject_key);

// Returns the times at which the subject's latest runs were let start, newest first.
std::vector<Instant> load_admissions(Transaction& tx, const std::string& subject_key, int limit);

// Returns whether another run on the root's subject has begun an attempt since the root last did.
bool has_later_run_begun(Transaction& tx, const RunId& root);

void save_labels(Transaction& tx, const std::string& subject_key,
                 const std::vector<std::string>& labels);

// Remembers the branch for later runs on the root's subject to build on.
void save_subject_branch(Transaction& tx, const RunId& root, const std::string& branch);

// Remembers a commit of Troupe's, so that the webhook for its push starts no run.
void save_own_commit(Transaction& tx, const std::string& commit, const RunId& root);

// Remembers that an event has stopped this run, so that it stops no later one if it comes again.
void save_event_identity(Transaction& tx, const std::string& event_identity, const RunId& run);

Result<ForgeContext> load_forge_context(Transaction& tx, const RunId& root);

// Returns the address of the issue or pull request, as the event that started the run gave it.
std::optional<std::string> load_subject_url(Transaction& tx, const RunId& root);

}  // namespace troupe
