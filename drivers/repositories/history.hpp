#pragma once

#include "drivers/repositories/commit_writer.hpp"
#include "drivers/repositories/tree_policy.hpp"

namespace troupe::repositories {

// History turns the job's commits into ones that may be pushed. Every commit is written anew from a
// tree that was checked, so nothing else of the job's own commits can reach the forge.
class History {
 public:
  History(Draft& draft, TreePolicy& policy, CommitWriter& writer)
      : draft_(draft), policy_(policy), writer_(writer) {}

  struct Published {
    // The commit descends from the checkout's. There is none if nothing has changed.
    std::optional<std::string> commit;
    Paths files;
    bool has_merges = false;
  };

  Published publish(const std::string& tip);

 private:
  // Each commit is paired with its id, and parents come first.
  using Commits = std::vector<std::pair<std::string, Commit>>;

  Commits read_commits(const std::string& tip, const Words& excluded);
  // Returns the reason if the commits cannot be published as they are.
  std::optional<std::string> need_to_squash(const Commits& commits);
  std::string rewrite(const std::string& tip, const Commits& commits);
  std::string squashed_message(const Commits& commits);
  std::string safe_message(const std::string& message);

  Draft& draft_;
  TreePolicy& policy_;
  CommitWriter& writer_;
  std::map<std::string, std::string> rewritten_;
};

}  // namespace troupe::repositories
