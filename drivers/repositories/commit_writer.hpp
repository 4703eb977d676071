#pragma once

#include "drivers/repositories/draft.hpp"

namespace troupe::repositories {

struct Commit {
  std::string tree;
  Words parents;
  std::string message;
  // Both times are in git's raw form. An empty one stands for the time of the checkout.
  std::string authored_at;
  std::string committed_at;
};

// A CommitWriter writes commits in the name of the request's committer.
class CommitWriter {
 public:
  explicit CommitWriter(Draft& draft);

  // Writes an intermediate commit, which is never published.
  std::string write_plain(const Commit& commit);

  // Writes a commit with a sign-off and a signature, if those are wanted.
  std::string write_to_publish(Commit commit);

 private:
  std::string write(const Commit& commit, Words options);

  Draft& draft_;
  Fd key_;
};

}  // namespace troupe::repositories
