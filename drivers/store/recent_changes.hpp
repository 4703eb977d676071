#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"

// The API's event streams read the journal, so they cost a commit nothing and see all nodes' work.
namespace troupe {

struct JournalEntry {
  EventKind kind = EventKind::submitted;
  std::optional<RunId> run;
  std::optional<RunId> root;
  std::optional<RepositoryName> place;  // This is the repository of the run or the delivery.
};

struct AttemptAtWork {
  AttemptId id;
  RunId root;
  std::optional<RepositoryName> place;
  std::string node;
  std::int64_t turns = 0;
};

struct RecentChanges {
  std::int64_t last = 0;    // The journal ends with this entry.
  bool is_complete = true;  // If this is false, there were too many entries, and none is listed.
  std::vector<JournalEntry> entries;
  std::vector<AttemptAtWork> attempts;
  std::int64_t repositories = 0;  // The store knows this many.
  std::set<std::string> valid_credentials;
};

struct ReadRecentChanges {
  using Reply = RecentChanges;
  std::optional<std::int64_t> after;  // Without it, the reply is not complete.
  std::set<std::string> credentials;  // These hashes are to be checked.
};

Result<RecentChanges> perform(Transaction& tx, const ReadRecentChanges& request);

}  // namespace troupe
