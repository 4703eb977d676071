#pragma once

#include <map>

#include "drivers/repositories/hosted_git.hpp"

// These git commands reach the forge. No other command gets the token.
namespace troupe::repositories {

using Refs = std::map<std::string, std::string>;  // This maps full ref names to object ids.

// Parses lines of "ID\tNAME".
Refs parse_refs(std::string_view lines);

struct RemoteState {
  std::string default_branch;
  Refs refs;  // These are HEAD, and the requested ref if it exists.
};

// A repository without a default branch counts as absent.
RemoteState look_at_remote(Git& git, const Remote& remote, const std::string& ref = "HEAD");

// Returns false if the repository exists but lacks something that the refspecs name.
bool fetch(Git& git, const Remote& remote, const Words& refspecs);

// Pushes the commit to the ref, and returns any error. Such an error does not fail the series.
std::optional<GitError> send(Git& git, const Remote& remote, const std::string& commit,
                             const std::string& ref);

// Both LFS functions speak to the forge's own LFS server, whatever a .lfsconfig says. fetch_lfs
// returns the text of a permanent error, which does not fail the series.
std::string fetch_lfs(Git& git, const Remote& remote, const Words& commits);
void send_lfs(Git& git, const Remote& remote, const Words& objects);

}  // namespace troupe::repositories
