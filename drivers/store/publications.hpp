#pragma once

#include <optional>
#include <string>

#include "drivers/store/transaction.hpp"
#include "messages/store_views.hpp"

// Each root on a hosted repository has one publication, which says what its forge has been told.
namespace troupe {

struct NewPublication {
  RunId root;
  ForgeName forge;
  std::string subject_key;
  Instant admitted_at;     // The subject's hourly limit counts the run at this time.
  bool resumable = false;  // A later run on the subject may go on with this run's conversation.
  std::optional<std::string> thread_key;
};

// Saves a publication that belongs to this node. It is not due until it is announced.
void insert_publication(Transaction& tx, const NewPublication& publication);

// Makes a new version of the root's publication due, and drops the steps of the last one. A
// publication that waits for its forge keeps waiting.
void announce(Transaction& tx, const RunId& root);

std::optional<StoredPublication> load_publication(Transaction& tx, const RunId& root);
void save_publication(Transaction& tx, const StoredPublication& publication);

std::vector<ActionFile> load_actions(Transaction& tx, const RunId& root);
void add_actions(Transaction& tx, const RunId& root, const std::vector<ActionFile>& more);

struct QueuedPublication {
  RunId root;
  std::string repository;
  Instant due_at;
};

// Returns the publication of this node that is due first, which may be in the future.
std::optional<QueuedPublication> first_publication(Transaction& tx, const NextPublication& filter);

}  // namespace troupe
