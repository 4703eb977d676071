#pragma once

#include "drivers/git/git.hpp"
#include "drivers/git/names.hpp"
#include "drivers/workspace/paths.hpp"
#include "messages/forge.hpp"

// These functions run git on Troupe's own copies of hosted repositories.
namespace troupe::repositories {

namespace fs = std::filesystem;

using layers::Paths;

// The returned git reads no config but the repository's, and reaches no remote unless a call's
// environment allows it. Cancelling the work ends it.
Git hosted_git(const fs::path& program);

struct GitPlace {
  fs::path git_dir;
  std::optional<fs::path> work_tree;
  std::optional<fs::path> objects;  // If set, this replaces the objects folder of `git_dir`.
};

void enter(Git& git, const GitPlace& place);

// Makes or completes a bare repository in git's folder, with the hash algorithm of `some_id`.
void init(Git& git, const std::string& some_id);

bool contains(Git& git, const std::string& later, const std::string& earlier);

ForgeError forge_error(const GitError& error);

// Returns the value, unless the series has failed.
template <class T>
ForgeResult<T> answer(const Git& git, T value) {
  return git.ok() ? std::move(value) : ForgeResult<T>(tl::unexpected(forge_error(*git.error())));
}

}  // namespace troupe::repositories
