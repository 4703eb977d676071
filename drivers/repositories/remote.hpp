#pragma once

#include <map>

#include "drivers/repositories/hosted_git.hpp"

// The git commands that reach the forge. No other has the token.
namespace troupe::repositories {

using Refs = std::map<std::string, std::string>;  // Object ids, by whole names.

// From lines of "ID\tNAME".
Refs parse_refs(std::string_view lines);

struct RemoteState {
  std::string default_branch;
  Refs refs;  // HEAD, and the one that was asked for if it exists.
};

// A repository without a default branch is absent.
RemoteState look_at_remote(Git& git, const Remote& remote, const std::string& ref = "HEAD");

// False if the repository is there but lacks something that these name.
bool fetch(Git& git, const Remote& remote, const Words& refspecs);

// The error, unless the ref is now at this commit. It is no failure of the series.
std::optional<GitError> send(Git& git, const Remote& remote, const std::string& commit,
                             const std::string& ref);

// These two speak to the forge's own LFS server, whatever a .lfsconfig says. The first returns its
// complaint, which is no failure of the series.
std::string fetch_lfs(Git& git, const Remote& remote, const Words& commits);
void send_lfs(Git& git, const Remote& remote, const Words& objects);

}  // namespace troupe::repositories
