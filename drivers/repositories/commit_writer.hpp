#pragma once

#include "drivers/repositories/draft.hpp"

namespace troupe::repositories {

struct Commit {
  std::string tree;
  Words parents;
  std::string message;
  std::string authored_at;  // These two are in git's raw form. Empty for the time of the checkout.
  std::string committed_at;
};

// Writes commits in the name of the order's committer.
class CommitWriter {
 public:
  explicit CommitWriter(Draft& draft);

  // For a commit that Troupe only computes with.
  std::string write_plain(const Commit& commit);

  // With a sign-off and a signature, if those are wanted.
  std::string write_to_publish(Commit commit);

 private:
  std::string write(const Commit& commit, Words options);

  Draft& draft_;
  Fd key_;
};

}  // namespace troupe::repositories
