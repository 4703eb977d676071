#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/publications.hpp"
#include "drivers/store/transaction.hpp"
#include "messages/run.hpp"

// These functions load and save a run's messages, and what a continuation takes over.
namespace troupe {

std::vector<Message> load_messages(Transaction& tx, const RunId& run);
void save_message(Transaction& tx, const RunId& run, const Message& message);

// Returns a root as it was first stored, but with all that its family has declared since.
Result<NewRun> load_as_new_run(Transaction& tx, const RunId& root);

// Returns the runs that the run continues, the latest first, as far as they are still stored.
std::vector<RunHistory> load_continued_runs(Transaction& tx, const RunId& run);

// Returns the run's continuation, then the continuation of that, and so on.
std::vector<RunRecord> load_continuations(Transaction& tx, const RunId& root);

// Returns the publication of a root on a hosted repository as it was first stored.
NewPublication load_as_new_publication(Transaction& tx, const RunId& root);

void copy_events(Transaction& tx, const RunId& from, const RunId& to);

// Returns the latest roots of a thread that take messages, among them the run that opened the pull
// request and its continuations. The newest is first.
std::vector<RunId> latest_runs_of(Transaction& tx, const std::string& thread_key,
                                  const ForgeName& forge, const Subject& subject);

}  // namespace troupe
