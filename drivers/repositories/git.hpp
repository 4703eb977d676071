#pragma once

#include "drivers/posix/capture.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/workspace/paths.hpp"
#include "messages/forge.hpp"

namespace troupe::repositories {

namespace fs = std::filesystem;

using layers::Paths;
using Words = std::vector<std::string>;

struct GitPlace {
  fs::path git_dir;
  std::optional<fs::path> work_tree;
  std::optional<fs::path> objects;  // Instead of those in `git_dir`.
};

struct GitCall {
  std::string input;
  Words env;
  std::size_t max_output = 256UL << 20;
};

// A series of git commands that read no config but the repository's, run no hook, and reach no
// remote unless a call's environment allows it. Like a stream, it keeps its first failure, and from
// then on runs nothing and returns nothing. `answer` tells which it was.
class Git {
 public:
  explicit Git(fs::path program) : program_(std::move(program)) {}

  // Waits for the folder's lock. Each command inherits it, so whoever has it knows that no git of a
  // node that was killed is still at work.
  void lock(const fs::path& folder);

  void enter(GitPlace place) { place_ = std::move(place); }

  // Makes a bare repository here, or completes it, for object ids like this one.
  void init(const std::string& some_id);

  // What it printed. Any exit code but 0 is a failure.
  std::string run(const Words& arguments, const GitCall& call = {});
  // The first line of that.
  std::string line(const Words& arguments, const GitCall& call = {});
  // Exit code 1 says no.
  bool holds(const Words& arguments);
  // No exit code is a failure. It is -1 if the series has failed.
  Captured attempt(const Words& arguments, const GitCall& call = {});

  void fail(ForgeError error);
  void refuse(std::string message) { fail({ForgeError::Kind::refused, std::move(message)}); }
  // Takes a step on the disk as a part of the series.
  void then(const auto& step) {
    if (const auto done = ok() ? step() : Result<Done>(); !done) {
      fail({.message = done.error().message});
    }
  }

  [[nodiscard]] bool ok() const { return !failure_; }

  template <class T>
  [[nodiscard]] Asked<T> answer(T value) const {
    return failure_ ? Asked<T>(tl::unexpected(*failure_)) : std::move(value);
  }

 private:
  void fail_with(const Words& arguments, const Captured& ran);

  fs::path program_;
  Fd lock_;
  GitPlace place_;
  std::optional<ForgeError> failure_;
};

// Whatever a repository's own attributes say, only line ends are converted.
Result<Done> limit_attributes(const fs::path& git_dir);

// For `-z --stdin`.
GitCall with_paths(const Paths& paths);

// Whether it is a whole name below refs/ that git accepts. Such a name is never an option, a
// pattern or a revision's expression.
bool is_ref_name(std::string_view name);

inline std::string ref_of(const std::string& branch) { return "refs/heads/" + branch; }

}  // namespace troupe::repositories
