#pragma once

#include "drivers/repositories/remote.hpp"
#include "drivers/repositories/repositories.hpp"

// A mirror has the forge's branches and tags, and one ref for the latest commit that was asked for
// by its id. A checkout shares only hard links with it.
namespace troupe::repositories {

struct MirrorState {
  std::string default_branch;
  Refs refs;

  // The result is empty if there is no such branch.
  [[nodiscard]] std::string tip(const std::string& branch) const {
    const auto found = refs.find(ref_of(branch));
    return found == refs.end() ? "" : found->second;
  }
};

// Takes the mirror's lock for as long as `git` lives, and leaves git in the mirror.
MirrorState update_mirror(Git& git, const Mirror& mirror);

// Fetches a commit, to which `ref` may lead. Fails the series if the forge no longer has the
// commit.
void fetch_commit(Git& git, const Mirror& mirror, const std::string& commit,
                  const std::string& ref);

// Makes a repository in an empty .git, with the mirror's objects and tags, and its branches as
// those of `origin`. That remote is a snapshot inside .git, so a job can fetch from it.
void clone_mirror(Git& git, const Mirror& mirror, const MirrorState& state,
                  const fs::path& checkout, bool with_lfs);

void prune_mirror(Git& git, const Mirror& mirror);

}  // namespace troupe::repositories
