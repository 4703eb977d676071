#include "app/cli/loop/local_changes.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include <fmt/core.h>

#include "app/cli/output.hpp"
#include "drivers/git/git.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/host.hpp"
#include "messages/text/strings.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

// Runs git with the user's own settings. A non-zero exit is a result here, and not a failure.
class UsersGit {
 public:
  UsersGit(const fs::path& program, const fs::path& folder)
      : program_{{program}, own_environment(), folder} {}

  void use_index(const fs::path& file) { env_ = {"GIT_INDEX_FILE=" + file.string()}; }

  [[nodiscard]] const fs::path& folder() const { return program_.cwd; }

  [[nodiscard]] Result<Captured> run(const Words& arguments) const {
    Git git(program_);
    git.set_config("core.quotePath", "false");
    auto ran = git.attempt(arguments, {.env = env_, .max_output = max_review_bytes});
    return git.result(std::move(ran));
  }

  // Returns the command's output without its last line break, or nothing if the command fails.
  [[nodiscard]] std::optional<std::string> ask(const Words& arguments) const {
    const auto ran = run(arguments);
    if (!ran || ran->exit_code != 0) {
      return std::nullopt;
    }
    return ran->output.substr(0, ran->output.find_last_not_of('\n') + 1);
  }

  [[nodiscard]] tl::unexpected<Failure> failure(const Captured& ran) const {
    return fail(Fault::conflict,
                fmt::format("git failed in {}: {}", folder().string(), ran.errors));
  }

 private:
  Program program_;
  Words env_;
};

struct Base {
  std::string object;
  std::string scope;
};

Base base_at(const std::string& object, const std::string& name) {
  return {object, fmt::format("the changes since {} ({})", object.substr(0, 12), name)};
}

Result<Base> named_base(const UsersGit& git, const std::string& revision) {
  const auto resolve = [&](const std::string& name) {
    return git.ask({"rev-parse", "--verify", "--quiet", "--end-of-options", name});
  };
  const auto object = resolve(revision);
  if (!object || object->starts_with('^') || !resolve(*object + "^{tree}")) {
    return fail(Fault::invalid, fmt::format("--base \"{}\" is no revision here; give a branch, a "
                                            "tag or a commit, and fetch it first if need be",
                                            revision));
  }
  // The merge base is used, or else the base's newer commits would look like removals.
  const auto fork = git.ask({"merge-base", *object, "HEAD"});
  return fork && fork != resolve(*object + "^{commit}")
             ? base_at(*fork, "the merge base with " + revision)
             : base_at(*object, revision);
}

// Returns the branches that the work may be meant for, the likeliest first.
Words likely_targets(const UsersGit& git) {
  const Words usual{git.ask({"config", "init.defaultBranch"}).value_or("main"), "main", "master"};
  const auto listed = git.ask({"remote"}).value_or("");
  auto remotes = reading::split(listed, '\n');
  std::ranges::stable_partition(remotes, [](std::string_view name) { return name == "origin"; });
  std::erase(remotes, "");
  Words targets{"@{upstream}"};
  for (const auto remote : remotes) {
    for (const auto& branch : {std::string("HEAD"), usual[0], usual[1], usual[2]}) {
      targets.push_back(fmt::format("refs/remotes/{}/{}", remote, branch));
    }
  }
  // On the default branch itself, no local branch says what has been reviewed.
  if (std::ranges::count(usual, git.ask({"branch", "--show-current"}).value_or("")) == 0) {
    for (const auto& branch : usual) {
      targets.push_back("refs/heads/" + branch);
    }
  }
  return targets;
}

bool has_uncommitted_changes(const UsersGit& git) {
  return git.ask({"--no-optional-locks", "status", "--porcelain", "--untracked-files=normal", "--",
                  "."}) != "";
}

Base default_base(const UsersGit& git, bool is_gate) {
  for (const auto& target : likely_targets(git)) {
    if (const auto fork = git.ask({"merge-base", target, "HEAD"})) {
      const auto name = git.ask({"rev-parse", "--abbrev-ref", target}).value_or(target);
      return base_at(*fork, "the merge base with " + name);
    }
  }
  const auto head = git.ask({"rev-parse", "--verify", "--quiet", "HEAD"});
  if (head && !is_gate && has_uncommitted_changes(git)) {
    return base_at(*head, "HEAD, as there is no upstream");
  }
  return {git.ask({"hash-object", "-t", "tree", "--stdin"}).value_or(""),
          "every file as new, as there is no upstream; --base narrows that"};
}

// git trusts no entry that is as new as the index, so the copy keeps the index's time.
Result<Done> copy_index(const fs::path& index, const fs::path& copy) {
  std::error_code error;
  const auto written = fs::last_write_time(index, error);
  if (!error && fs::copy_file(index, copy, error)) {
    fs::last_write_time(copy, written, error);
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    return fail(Fault::storage, fmt::format("cannot copy {}: {}", index.string(), error.message()));
  }
  return Done{};
}

Result<std::string> run_diff(const UsersGit& git, Words options, const Words& revisions,
                             const Words& paths = {}) {
  options.insert(options.begin(),
                 {"--literal-pathspecs", "diff", "--no-ext-diff", "--no-textconv", "--no-color",
                  "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/", "--relative"});
  options.insert(options.end(), revisions.begin(), revisions.end());
  options.emplace_back("--");
  options.insert(options.end(), paths.begin(), paths.end());
  auto diff = git.run(options);
  if (!diff) {
    return diff.error().fault == Fault::conflict ? too_large_to_review() : failure_of(diff);
  }
  return diff->exit_code == 0 ? Result<std::string>(std::move(diff->output)) : git.failure(*diff);
}

// A change can mark its own files as binary in .gitattributes, so those are looked at again.
Result<std::string> diff_of(const UsersGit& git, const Words& revisions) {
  const auto counts = run_diff(git, {"--numstat", "--no-renames", "-z"}, revisions);
  auto diff = counts ? run_diff(git, {}, revisions) : counts;
  Words texts;
  for (const auto entry : reading::split(diff ? std::string_view(*counts) : "", '\0')) {
    const auto start = entry.starts_with("-\t-\t")
                           ? read_regular_file(git.folder() / entry.substr(4), 8000)
                           : std::nullopt;
    if (start && start->find('\0') == std::string::npos) {
      texts.emplace_back(entry.substr(4));
    }
  }
  return texts.empty() ? diff
                       : run_diff(git, {"--text"}, revisions, texts).map([&](const auto& more) {
                           return *diff + more;
                         });
}

// A push sends the commits, whatever has been put right in the folder since.
Result<std::string> as_committed(const UsersGit& git, const std::string& base) {
  if (git.ask({"--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--",
               "."}) == "" ||
      !git.ask({"rev-parse", "--verify", "--quiet", "HEAD"})) {
    return "";
  }
  return diff_of(git, {base, "HEAD"}).map([](const std::string& diff) {
    return diff.empty()
               ? diff
               : "# The folder has uncommitted changes. Below are the commits without them, "
                 "which are what a push sends, so they have to pass too.\n" +
                     diff;
  });
}

// A diff shows only what the index lists, so untracked files are added to a copy of the index.
Result<std::string> diff_with_index(UsersGit git, const fs::path& index, const std::string& base) {
  git.use_index(index);
  const auto added = git.run({"add", "--intent-to-add", "--ignore-errors", "--", "."});
  if (!added || added->exit_code > 1) {
    return added ? git.failure(*added) : failure_of(added);
  }
  if (added->exit_code == 1) {
    tell("the diff leaves something out:\n" + added->errors);
  }
  return diff_of(git, {base});
}

Result<LocalChanges> changes_since(const UsersGit& git, const Base& base, bool is_gate) {
  auto scratch = (fs::temp_directory_path() / "troupe-XXXXXX").string();
  if (::mkdtemp(scratch.data()) == nullptr) {
    return system_failure("create " + scratch);
  }
  const auto index = git.folder() / git.ask({"rev-parse", "--git-path", "index"}).value_or("");
  const auto copy = fs::path(scratch) / "index";
  auto diff = copy_index(index, copy).and_then([&](Done) {
    return diff_with_index(git, copy, base.object);
  });
  static_cast<void>(remove_tree(scratch));
  const auto committed = diff && is_gate ? as_committed(git, base.object)
                                         : diff.map([](auto&) { return std::string(); });
  return committed.map(
      [&](const std::string& more) { return LocalChanges{base.scope, *diff + more}; });
}

// A folder does not count as part of a repository that ignores it.
Result<bool> is_in_a_repository(const UsersGit& git) {
  const auto ran = git.run({"rev-parse", "--show-prefix", "--is-inside-work-tree"});
  if (!ran) {
    return failure_of(ran);
  }
  if (ran->exit_code != 0 &&
      ran->errors.find("not a git repository (or any") == std::string::npos) {
    return git.failure(*ran);
  }
  return ran->output == "\ntrue\n" ||
         (ran->output.ends_with("\ntrue\n") && !git.ask({"check-ignore", "--quiet", "."}));
}

}  // namespace

tl::unexpected<Failure> too_large_to_review() {
  return fail(Fault::invalid,
              "the changes are too large to review, since their diff may take 4 MiB; "
              "give a later --base or a subfolder, or have git ignore generated files");
}

Result<LocalChanges> local_changes(const fs::path& folder, const std::optional<std::string>& base,
                                   bool is_gate) {
  const auto host = this_host();
  const auto program = host ? host->find_executable("git", "/") : std::nullopt;
  if (!program) {
    return host ? fail(Fault::invalid, "git is not on PATH; install it, to find what has changed")
                : failure_of(host);
  }
  const UsersGit git(*program, folder);
  return is_in_a_repository(git).and_then([&](bool is_inside) -> Result<LocalChanges> {
    if (is_inside) {
      return (base ? named_base(git, *base) : default_base(git, is_gate))
          .and_then([&](const Base& found) { return changes_since(git, found, is_gate); });
    }
    if (base) {
      return fail(Fault::invalid,
                  fmt::format("{} is in no git repository, so leave --base out", folder.string()));
    }
    return LocalChanges{"the folder as it is, without a diff, as it is in no git repository",
                        "# There is no diff. Review the files in the folder as they are.\n"};
  });
}

void clear_git_hook_variables() {
  for (const char* name :
       {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE",
        "GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"}) {
    ::unsetenv(name);
  }
}

}  // namespace troupe::cli
