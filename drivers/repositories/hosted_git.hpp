#pragma once

#include "drivers/git/git.hpp"
#include "drivers/git/names.hpp"
#include "drivers/workspace/paths.hpp"
#include "messages/forge.hpp"

// git as Troupe runs it on its own copies of hosted repositories.
namespace troupe::repositories {

namespace fs = std::filesystem;

using layers::Paths;

// It reads no config but the repository's, and reaches no remote unless a call's environment allows
// it. Cancelling the work ends it.
Git hosted_git(const fs::path& program);

struct GitPlace {
  fs::path git_dir;
  std::optional<fs::path> work_tree;
  std::optional<fs::path> objects;  // Instead of those in `git_dir`.
};

void enter(Git& git, const GitPlace& place);

// Makes a bare repository where git is, or completes it, for object ids like this one.
void init(Git& git, const std::string& some_id);

bool contains(Git& git, const std::string& later, const std::string& earlier);

ForgeError forge_error(const GitError& error);

// The value, unless the series has failed.
template <class T>
ForgeResult<T> answer(const Git& git, T value) {
  return git.ok() ? std::move(value) : ForgeResult<T>(tl::unexpected(forge_error(*git.error())));
}

}  // namespace troupe::repositories
